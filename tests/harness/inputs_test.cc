#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <set>

#include "harness/backends/digest.h"
#include "harness/memory/huge_pages.h"
#include "harness/memory/mapping.h"
#include "harness/memory/staged_tensor.h"
#include "harness/suite/case_inputs.h"
#include "harness/suite/inputs/generate.h"
#include "harness/suite/load/load_suite.h"
#include "references/tensor/parallel.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

using testing::ElementsAre;

StagedTensor staged(const std::string& tensor, uint64_t seed = 0, const std::string& stream = "s") {
  const std::vector<Case> cases = parse_suite(
      "{version: 1, cases: [{name: n, op: reshape, attrs: {shape: [-1]}, dtype: f32, inputs: {x: {" + tensor +
          "}}}]}",
      "f.yaml");
  return make_input(cases[0].inputs[0], stream_key(seed, stream), 64);
}

std::vector<double> values_of(const StagedTensor& tensor) {
  return TensorReader(tensor.operand().view).all_values();
}

std::vector<double> values_of(const std::string& tensor) { return values_of(staged(tensor)); }

// Users store results and export inputs, so these digests must never change.
TEST(Fills, AreTheSameBitsOnEveryTargetAndThreadCount) {
  const auto digest = [] {
    std::vector<TensorView> views;
    for (const char* tensor :
         {"dtype: f32", "dtype: f16, fill: {normal: [1, 3]}", "dtype: bf16, fill: {uniform: [0, 1]}",
          "dtype: s8", "dtype: bool", "fill: exact", "fill: bits", "fill: tiny"}) {
      views.push_back(staged(std::string("shape: [3, 7, 3301], ") + tensor).operand().view);
    }
    return digest_of(views);
  };
  on_each_target([&] { EXPECT_EQ(digest(), "8deaf1e90b4b675b"); });
  const auto one_thread = limit_threads(1);
  EXPECT_EQ(digest(), "8deaf1e90b4b675b");
}

TEST(Fills, DependOnCoordinatesAndNotOnShapeOrLayout) {
  const std::vector<double> large = values_of("shape: [40, 50]");
  for (const char* placement :
       {"offset: 3", "view: padded", "layout: col", "layout: col32_2r_4r4", "strides: [1000000, 2]"}) {
    const std::vector<double> small = values_of(std::string("shape: [33, 7], ") + placement);
    for (size_t i = 0; i < small.size(); ++i) ASSERT_EQ(small[i], large[i / 7 * 50 + i % 7]) << placement;
  }
  EXPECT_NE(values_of(staged("shape: [40, 50]", 1)), large);
  EXPECT_NE(values_of(staged("shape: [40, 50]", 0, "t")), large);
}

TEST(Fills, NormalHasItsMomentsAndNoCorrelation) {
  const std::vector<double> x = values_of("shape: [1000, 1000]");
  const auto mean = [&](const auto& term) {
    double total = 0;
    for (size_t i = 0; i < x.size(); ++i) total += term(i);
    return total / static_cast<double>(x.size());
  };
  EXPECT_NEAR(mean([&](size_t i) { return x[i]; }), 0, 0.005);
  EXPECT_NEAR(mean([&](size_t i) { return x[i] * x[i]; }), 1, 0.01);
  EXPECT_NEAR(mean([&](size_t i) { return std::pow(x[i], 4); }), 3, 0.06);
  for (const size_t lag : {1, 2, 16, 999, 1000, 1001})
    EXPECT_NEAR(mean([&](size_t i) { return x[i] * x[(i + lag) % x.size()]; }), 0, 0.005);
}

TEST(Fills, CoverTheirRanges) {
  const auto distinct = [](const std::string& tensor) {
    const std::vector<double> values = values_of("shape: [9000], " + tensor);
    return std::set<double>(values.begin(), values.end());
  };
  EXPECT_EQ(distinct("dtype: s8").size(), 256);
  EXPECT_THAT(distinct("dtype: u8, fill: {uniform: [253, 255]}"), ElementsAre(253, 254, 255));
  EXPECT_THAT(distinct("dtype: bool"), ElementsAre(0, 1));
  EXPECT_THAT(distinct("fill: {exact: 2}"), ElementsAre(-2, -1, 1, 2));
  EXPECT_THAT(distinct("dtype: f16, fill: extreme"), ElementsAre(-65504, 65504));
  EXPECT_EQ(*distinct("dtype: f16, fill: {normal: [0, 60000]}").rbegin(), 65504);
  EXPECT_EQ(distinct("dtype: f16, fill: index").size(), 2039);
}

std::vector<int64_t> integers_of(const std::string& tensor) {
  const TensorView view = contiguous(staged(tensor).operand().view);
  std::vector<int64_t> values(static_cast<size_t>(view.desc.count()));
  for (int64_t i = 0; i < view.desc.count(); ++i)
    values[i] = static_cast<int64_t>(load_number(view.desc.dtype, view.data + i * size_of(view.desc.dtype)));
  return values;
}

std::set<int64_t> integers_in(const std::string& tensor) {
  const std::vector<int64_t> values = integers_of(tensor);
  return {values.begin(), values.end()};
}

TEST(Fills, OfLaterKindsAndDtypesAreTheSameBitsOnEveryTarget) {
  on_each_target([] {
    std::vector<TensorView> views;
    for (const char* tensor : {"dtype: f64", "dtype: f64, fill: uniform", "dtype: s64",
                               "dtype: s64, fill: bits", "dtype: s32, fill: {range: [-5, 999]}",
                               "dtype: s64, fill: permutation", "dtype: s32, fill: {offsets: [0, 99999]}"}) {
      views.push_back(staged(std::string("shape: [3, 7, 3301], ") + tensor).operand().view);
    }
    EXPECT_EQ(digest_of(views), "7d99d79a08b307e8");
  });
}

TEST(Fills, UseAll64Bits) {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  EXPECT_THAT(
      integers_in(fmt::format("shape: [99], dtype: s64, fill: {{uniform: [{}, {}]}}", kOdd, kOdd + 1)),
      ElementsAre(kOdd, kOdd + 1));
  EXPECT_THAT(integers_in("shape: [99], dtype: s64, fill: extreme"), ElementsAre(INT64_MIN, INT64_MAX));
  int64_t ones = 0;
  int64_t zeros = 0;
  for (const int64_t value : integers_of("shape: [99], dtype: s64")) {
    ones |= value;
    zeros |= ~value;
  }
  EXPECT_EQ(ones & zeros, -1);
  for (const double value : values_of("shape: [99], dtype: f64")) EXPECT_NE(value, kF32.round(value));
}

TEST(Fills, RangeLeavesOutItsEnd) {
  for (const std::string dtype : {"s8", "s32", "s64", "bf16", "f64"})
    EXPECT_THAT(integers_in("shape: [999], fill: {range: [-1, 3]}, dtype: " + dtype),
                ElementsAre(-1, 0, 1, 2));
}

TEST(Fills, PermutationRepeatsNothing) {
  for (const size_t count : {1, 2, 3, 17, 256, 5001}) {
    const std::set<int64_t> seen =
        integers_in(fmt::format("shape: [{}], dtype: s32, fill: permutation", count));
    EXPECT_EQ(seen.size(), count);
    EXPECT_EQ(*seen.begin(), 0);
    EXPECT_EQ(*seen.rbegin(), count - 1);
  }
  EXPECT_FALSE(std::ranges::is_sorted(integers_of("shape: [17], dtype: s32, fill: permutation")));
  const std::set<int64_t> pages =
      integers_in("shape: [5, 6], view: padded, dtype: s64, fill: {permutation: [10, 50]}");
  EXPECT_EQ(pages.size(), 30);
  EXPECT_GE(*pages.begin(), 10);
  EXPECT_THAT(*pages.rbegin(), testing::AllOf(testing::Ge(40), testing::Lt(50)));
}

TEST(Fills, OffsetsRiseFromEndToEndWithAnEmptySegment) {
  for (const int64_t length : {2, 3, 4, 9, 3000}) {
    const std::vector<int64_t> all =
        integers_of(fmt::format("shape: [20, {}], dtype: s32, fill: {{offsets: [5, 1000000]}}", length));
    for (auto row = all.begin(); row != all.end(); row += length) {
      EXPECT_EQ(row[0], 5);
      EXPECT_EQ(row[length - 1], 1000000);
      EXPECT_TRUE(std::is_sorted(row, row + length));
      EXPECT_TRUE(length < 4 || std::adjacent_find(row, row + length) != row + length);
    }
  }
}

TEST(Fills, ForIndicesRefuseWhatTheyCannotMake) {
  for (const auto& [tensor, said] : std::vector<std::pair<std::string, std::string>>{
           {"shape: [3], fill: range", "needs its ends"},
           {"shape: [3], fill: {range: [2, 2]}", "this range is empty"},
           {"shape: [3], fill: {offsets: [3, 2]}", "the first offset is above the last"},
           {"shape: [3], dtype: u8, fill: {range: [0, 257]}", "only from 0 to 255"},
           {"shape: [3], fill: {permutation: [0, 2]}", "a permutation of 3 elements"},
           {"shape: [129], dtype: s8, fill: permutation", "s8 has 128"}}) {
    const std::string& text = tensor;
    EXPECT_THAT([&] { staged(text); }, testing::ThrowsMessage<std::exception>(testing::HasSubstr(said)));
  }
}

TEST(Fills, OverwriteABox) {
  EXPECT_THAT(values_of("shape: [3, 3], fill: index, overwrite: [{at: [[1, 3], -1], fill: {constant: -inf}}, "
                        "{at: [0], fill: {constant: 9}}]"),
              ElementsAre(9, 9, 9, 3, 4, -INFINITY, 6, 7, -INFINITY));
}

TEST(Staging, GapsArePoisonAndTilePaddingIsZero) {
  const StagedTensor tensor = staged("shape: [1, 5], layout: vnni4, ld: 6, fill: {constant: 2}, offset: 1");
  std::vector<double> storage;
  for (int64_t i = -2; i < 14; ++i) {
    const double value = load_scalar(DType::f32, tensor.operand().view.data + 4 * i);
    storage.push_back(std::isnan(value) ? -1 : value);
  }
  EXPECT_THAT(storage, ElementsAre(-1, -1, 2, 2, 2, 2, -1, -1, 2, 0, 0, 0, -1, -1, -1, -1));
}

TEST(Staging, LargeGapsAreLiveOnlyAtTheirEdges) {
  const Allocation allocation =
      staged("shape: [3, 2], strides: [3000000000, 1], offset: 5000000000").allocation();
  ASSERT_EQ(allocation.live.size(), 4);
  EXPECT_EQ(allocation.live[2].begin, 256 + 4 * 8000000000 - 64);
  EXPECT_EQ(allocation.live[2].end, 256 + 4 * 8000000002 + 64);
  EXPECT_EQ(allocation.live.back().end, allocation.bytes);
  EXPECT_EQ(staged("shape: [3, 2], strides: [262146, 1]").allocation().live.size(), 1);
}

TEST(Staging, HugePagesAreWrittenLikeAnyOthers) {
  constexpr int64_t kBytes = 4 * kHugePageBytes;
  constexpr ByteRange kRange{1001, kBytes - 4099};
  const std::shared_ptr<std::byte> pages = map_memory(kBytes + 256, -1);
  std::byte* const memory = pages.get() + 256;
  std::vector<std::byte> expected(kBytes);
  fill_poison(expected.data(), kRange, 0x01020304);
  poison_in_huge_pages(memory, kRange, 0x01020304);
  EXPECT_EQ(std::memcmp(memory, expected.data(), kBytes), 0);
  for (int64_t i = kRange.begin; i < kRange.end; i += 61) expected[i] = static_cast<std::byte>(i % 251);
  copy_in_huge_pages(expected.data(), memory, kRange);
  EXPECT_EQ(std::memcmp(memory, expected.data(), kBytes), 0);
}

TEST(Guards, EveryByteOutsideAnOutputIsWatchedAndNoneInside) {
  for (const TensorDesc& desc :
       {make_desc(DType::f16, {2, 2, 3}, Layout::row, 5), make_desc(DType::s8, {3, 2}, Layout::col, 4),
        make_desc(DType::s32, {2, 8}, Layout::vnni4, 11), make_desc(DType::f32, {0, 3}),
        make_desc(DType::u8, {})}) {
    const Allocation allocation = plan_allocation(desc, 0, 16);
    std::set<int64_t> inside;
    for (int64_t i = 0; i < desc.count() * size_of(desc.dtype); ++i) {
      inside.insert(allocation.first +
                    offset_of(desc, coordinates_of(i / size_of(desc.dtype), desc.shape)) *
                        size_of(desc.dtype) +
                    i % size_of(desc.dtype));
    }
    const uint32_t poison = poison_pattern(Poison::output, desc.dtype);
    std::vector<std::byte> memory(allocation.bytes);
    for (int64_t at = 0; at < allocation.bytes; ++at) {
      fill_poison(memory.data(), {0, allocation.bytes}, poison);
      memory[at] = std::byte{0};
      ASSERT_EQ(find_damage_outside(memory.data(), allocation, desc, poison),
                inside.contains(at) ? std::nullopt : std::optional(at))
          << to_string(desc);
    }
  }
}

}  // namespace
}  // namespace conform
