#include "reports/error_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "harness/judge/error_mapper.h"
#include "harness/judge/output_judge.h"

namespace conform {
namespace {

using Level = ErrorMap::Level;
using Shape = std::vector<int64_t>;

// Element by element, as the header defines it.
ErrorMap plain_map(const Shape& shape, const std::vector<Level>& levels) {
  ErrorMap map = blank_error_map(shape);
  for (size_t position = 0; position < levels.size(); ++position) {
    const Shape index = coordinates_of(static_cast<int64_t>(position), shape);
    ++map.histogram[levels[position]];
    for (ErrorMap::Plane& plane : map.planes) {
      int64_t cell = 0;
      for (const size_t axis : plane.axes) cell = cell * map.cells[axis] + index[axis] / map.steps[axis];
      plane.levels.at(cell) = std::max(plane.levels.at(cell), levels[position]);
    }
  }
  return map;
}

ErrorMap map_in_blocks(const Shape& shape, std::span<const Level> levels, size_t block, size_t threads) {
  ErrorMapper mapper(shape);
  const auto add_share = [&](size_t thread) {
    for (size_t at = thread * block; at < levels.size(); at += threads * block) {
      mapper.add(static_cast<int64_t>(at), levels.subspan(at, std::min(block, levels.size() - at)));
    }
  };
  std::vector<std::jthread> team;
  for (size_t thread = 0; thread < threads; ++thread) team.emplace_back(add_share, thread);
  team.clear();
  return mapper.map(ErrorMap::Unit::budget);
}

TEST(ErrorMapper, AgreesWithThePlainFormForAnyBlocksAndThreads) {
  std::mt19937 random(1);
  for (const Shape& shape : std::vector<Shape>{{},
                                               {1, 1},
                                               {1000},
                                               {300, 1},
                                               {131, 259},
                                               {2, 1, 77, 130},
                                               {3, 5, 67, 33},
                                               {2, 3, 2, 3, 2, 3, 2, 129}}) {
    std::vector<Level> levels(static_cast<size_t>(element_count(shape)));
    for (size_t i = 0; i <= levels.size() / 200; ++i) {
      levels[random() % levels.size()] = static_cast<Level>(1 + random() % ErrorMap::kUnwritten);
    }
    const ErrorMap plain = plain_map(shape, levels);
    EXPECT_EQ(map_in_blocks(shape, levels, levels.size(), 1), plain);
    EXPECT_EQ(map_in_blocks(shape, levels, 37, 4), plain);
  }
}

TEST(ErrorMapper, ShowsOneBadElementOfAHugeOutputInEveryPlane) {
  for (const Shape& shape : {Shape{(int64_t{1} << 40) + 1}, Shape{3, 70001, 65537, 9}, Shape(40, 2)}) {
    ErrorMapper mapper(shape);
    mapper.add(element_count(shape) - 1, std::vector<Level>{7});
    const ErrorMap map = mapper.map(ErrorMap::Unit::budget);
    size_t cells = 0;
    for (const ErrorMap::Plane& plane : map.planes) {
      EXPECT_EQ(plane.levels.back(), 7);
      EXPECT_EQ(std::ranges::count(plane.levels, ErrorMap::kPasses), std::ssize(plane.levels) - 1);
      cells += plane.levels.size();
    }
    EXPECT_GT(cells, 64);
    EXPECT_LE(cells, 6144);
    EXPECT_EQ(map.histogram[ErrorMap::kPasses], element_count(shape) - 1);
  }
}

template <class T, size_t kCount>
TensorView view_of(DType dtype, const std::array<T, kCount>& elements) {
  return {make_desc(dtype, {kCount}), reinterpret_cast<const std::byte*>(elements.data())};
}

std::optional<ErrorMap> map_from(const OutputJudge& judge) {
  Judgement found;
  judge.add_to(found);
  return found.discrepancies.empty() ? std::nullopt : found.discrepancies[0].map;
}

TEST(ErrorMapOfAJudge, MeasuresValuesByTheirBounds) {
  const std::array<float, 7> got = {
      1, 1.375, 3, 1e30F, 2, INFINITY, std::bit_cast<float>(poison_pattern(Poison::output, DType::f32))};
  OutputJudge judge("y", view_of(DType::f32, got), {}, Poison::output);
  judge.values(0, std::vector<double>(7, 1), std::vector<double>{0.25, 0.25, 0.3, 0.25, 0, 0.25, 0.25});
  const ErrorMap map = map_from(judge).value();
  EXPECT_EQ(map.unit, ErrorMap::Unit::budget);
  EXPECT_EQ(map.planes.at(0).levels,
            (std::vector<Level>{ErrorMap::kPasses, 1, 3, ErrorMap::kLargest, ErrorMap::kNoBudget,
                                ErrorMap::kNotFinite, ErrorMap::kUnwritten}));
}

TEST(ErrorMapOfAJudge, MeasuresMovedFloatsInUlps) {
  const std::array<uint16_t, 4> expected = {0x3c00, 0x3c00, 0x8000, 0x7e01};
  const std::array<uint16_t, 4> got = {0x3c00, 0x3c04, 0x0000, 0x7e00};
  OutputJudge judge("y", view_of(DType::f16, got), {}, std::nullopt);
  judge.bits(0, 4, view_of(DType::f16, expected).data);
  const ErrorMap map = map_from(judge).value();
  EXPECT_EQ(map.unit, ErrorMap::Unit::ulp);
  EXPECT_EQ(map.planes.at(0).levels, (std::vector<Level>{ErrorMap::kPasses, 3, 1, ErrorMap::kNotFinite}));
}

TEST(ErrorMapOfAJudge, MeasuresIntegersByTheirDifferenceAndMapsNoPass) {
  const std::array<int32_t, 3> got = {5, 6, -251};
  OutputJudge wrong("y", view_of(DType::s32, got), {}, std::nullopt);
  wrong.values(0, std::vector<double>(3, 5), std::vector<double>(3));
  const ErrorMap map = map_from(wrong).value();
  EXPECT_EQ(map.unit, ErrorMap::Unit::integer);
  EXPECT_EQ(map.planes.at(0).levels, (std::vector<Level>{ErrorMap::kPasses, 1, 9}));

  OutputJudge right("y", view_of(DType::s32, got), {}, std::nullopt);
  right.values(0, std::vector<double>(got.begin(), got.end()), std::vector<double>(3));
  EXPECT_FALSE(map_from(right));
}

}  // namespace
}  // namespace conform
