// Where in an output its errors lie.
#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

// A region is told only if as many errors, spread at random, would lie in it less than once in 2^this.
constexpr double kLeastRegionBits = 10;
constexpr int64_t kLongestPeriod = 256;
constexpr int64_t kLargestGrid = 65535;
// Errors that start at a power of two this large are as likely past a limit as in a partial tile.
constexpr int64_t kLeastLimit = 2048;

// The indices of one axis that have an error, as a rule that they all follow.
struct Band {
  std::string name;
  std::string where;  // "from row 32 to 34 (of 35)"
  double share;       // Of the axis.
  bool starts_at_limit = false;
};

std::string range_text(int64_t first, int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{} to {}", first, last);
}

std::optional<Band> periodic_band(const std::vector<int64_t>& hit, int64_t extent, std::string_view noun) {
  std::optional<Band> narrowest;
  for (int64_t period = 2; period <= std::min(kLongestPeriod, extent / 2); period *= 2) {
    const auto [low, high] = std::ranges::minmax(hit, {}, [&](int64_t index) { return index % period; });
    const double share = static_cast<double>(high % period - low % period + 1) / static_cast<double>(period);
    const bool is_filled = 2 * static_cast<double>(hit.size()) >= share * static_cast<double>(extent);
    if (share <= 0.5 && (!narrowest || share < narrowest->share) && is_filled &&
        hit.back() - hit.front() >= period)
      narrowest = Band{
          "periodic",
          fmt::format("at {} i where i % {} is {}", noun, period, range_text(low % period, high % period)),
          share};
  }
  return narrowest;
}

// `noun` names an index. Precondition: `hit` rises, and is not empty.
std::optional<Band> band_of(const std::vector<int64_t>& hit, int64_t extent, std::string_view noun) {
  if (std::ssize(hit) == extent) return std::nullopt;
  if (auto periodic = periodic_band(hit, extent, noun)) return periodic;
  const int64_t first = hit.front();
  const int64_t length = hit.back() - first + 1;
  if (length == extent || 2 * std::ssize(hit) < length) return std::nullopt;
  const double share = static_cast<double>(length) / static_cast<double>(extent);
  const auto band = [&](const char* name, const std::string& remark) {
    return Band{name,
                fmt::format("{} {} {} ({})", length == 1 ? "at" : "from", noun, range_text(first, hit.back()),
                            remark),
                share, first > 0 && first % kLargestGrid == 0};
  };
  if (first == 0 && share > 0.5) return std::nullopt;
  if (first + length < extent) return band(first == 0 ? "start" : "range", fmt::format("of {}", extent));
  const int64_t tile = first & -first;
  if (first % kLargestGrid == 0)
    return band("onward",
                fmt::format("the last; {} is 65,535 x {}, and a grid's y and z axes end at 65,535 blocks",
                            first, first / kLargestGrid));
  if (first == tile && first >= kLeastLimit)
    return band(length < tile ? "tail" : "onward",
                fmt::format("all from 2^{} on", std::countr_zero(static_cast<uint64_t>(first))));
  if (length < tile) return band("tail", fmt::format("the tail after the last whole tile of {}", tile));
  return band(length == 1 ? "tail" : "onward", "the last");
}

}  // namespace

std::optional<Pattern> region_of(const ComparedOutput& output, std::span<const uint32_t> positions) {
  const auto bits_of = [&](const Band& band) {
    return -std::log2(band.share) * static_cast<double>(positions.size());
  };
  // Kernels cut work at multiples of a tile, so a region with such an edge is likely whatever its size.
  const auto is_telling_band = [&](const Band& band, int64_t extent) {
    return bits_of(band) >= kLeastRegionBits + (band.name == "range" ? std::log2(extent) : 0) ||
           (band.name == "tail" && bits_of(band) >= kLeastRegionBits / 2);
  };
  std::optional<Pattern> region;
  double best = 0;
  double share = 1;
  for (size_t axis = 0; axis < output.shape.size(); ++axis) {
    const AxisSplit around = split_at(output.shape, axis);
    std::vector<bool> is_hit(static_cast<size_t>(around.extent));
    for (const uint32_t position : positions)
      is_hit[static_cast<size_t>(position / around.inner % around.extent)] = true;
    std::vector<int64_t> hit;
    for (int64_t i = 0; i < around.extent; ++i) {
      if (is_hit[static_cast<size_t>(i)]) hit.push_back(i);
    }
    const std::optional<Band> band = band_of(hit, around.extent, index_name(output, axis));
    if (!band || !is_telling_band(*band, around.extent)) continue;
    region = region ? Pattern{region->name, region->what + ", and within that only " + band->where}
                    : Pattern{"", band->where};
    share *= band->share;
    if (bits_of(*band) <= best) continue;
    best = bits_of(*band);
    const std::string_view name = output.axis_names[axis];
    // A few heads or batches are no tile.
    const bool is_named = (name == "batch" || name == "head") && around.extent <= kLongestPeriod;
    region->name = is_named ? name : band->name;
  }
  if (output.shape.size() < 2) return region;
  const std::optional<Band> flat =
      band_of({positions.begin(), positions.end()}, std::ssize(output.got), "flat index");
  if (!flat || !is_telling_band(*flat, std::ssize(output.got)) || flat->share > 0.99 * share ||
      (region && flat->name == "range"))
    return region;
  if (region && flat->share > share / 2 && flat->name != "tail" && !flat->starts_at_limit) return region;
  return Pattern{flat->name, flat->where};
}

}  // namespace conform
