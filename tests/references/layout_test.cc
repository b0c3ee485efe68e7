#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "references/tensor/errors.h"
#include "references/tensor/tensor.h"
#include "tests/references/each_target.h"

namespace conform {
namespace {

TEST(Layout, AgreesWithCublasLt) {
  const auto records = nlohmann::json::parse(std::ifstream(CONFORM_TEST_DATA "/cublaslt_offsets.json"));
  ASSERT_EQ(records.size(), 24);
  for (const auto& record : records) {
    const TensorDesc desc =
        make_desc(DType::s8, {record["rows"].get<int64_t>(), record["cols"].get<int64_t>()},
                  parse_layout(record["layout"].get<std::string>()).value());
    SCOPED_TRACE(to_string(desc));
    EXPECT_EQ(desc.ld, record["ld"].get<int64_t>());
    EXPECT_EQ(storage_count(desc), record["size"].get<int64_t>());
    Shape offsets;
    for (int64_t i = 0; i < desc.count(); ++i)
      offsets.push_back(offset_of(desc, coordinates_of(i, desc.shape)));
    EXPECT_EQ(offsets, record["offsets"].get<Shape>());
  }
}

TEST(Layout, OneChw32ImageIsCol32) {
  const TensorDesc image = make_desc(DType::s8, {1, 70, 3, 5}, Layout::chw32);
  const TensorDesc matrix = make_desc(DType::s8, {15, 70}, Layout::col32);
  EXPECT_EQ(storage_count(image), storage_count(matrix));
  for (int64_t i = 0; i < image.count(); ++i) {
    EXPECT_EQ(offset_of(image, coordinates_of(i, image.shape)), offset_of(matrix, Shape{i % 15, i / 15}));
  }
}

TEST(Layout, RefusesWhatDoesNotFit) {
  EXPECT_THROW(make_desc(DType::s8, {2, 3, 4}, Layout::col32), InvalidProblem);
  EXPECT_THROW(make_desc(DType::s8, {9, 4}, Layout::col4_4r2_8c, 511), InvalidProblem);
  EXPECT_THROW(make_desc(DType::s8, {1, 2, 3, 4}, Layout::chw4, 64), InvalidProblem);
  EXPECT_THROW(storage_count(make_strided_desc(DType::s8, {3, 3}, {INT64_MAX / 2, 1})), TooLarge);
}

TensorDesc random_desc(std::mt19937& random) {
  const auto below = [&](int64_t n) { return static_cast<int64_t>(random() % n); };
  const auto layout = static_cast<Layout>(below(10));
  Shape shape(layout <= Layout::row ? below(5)
                                    : (layout == Layout::channels_last || layout >= Layout::chw32 ? 4 : 2));
  for (int64_t& extent : shape) extent = 1 + below(shape.size() <= 2 ? 100 : 6);
  if (layout == Layout::strided) {
    Shape strides(shape.size());
    for (int64_t& stride : strides) stride = below(4) == 0 ? 0 : below(40);
    return make_strided_desc(DType::s32, shape, strides);
  }
  const TensorDesc tight = make_desc(DType::s32, shape, layout);
  return tight.ld == 0 ? tight : make_desc(DType::s32, shape, layout, tight.ld + below(3));
}

TEST(ElementMap, MovesAnyRangeAsThePlainOffsetsSay) {
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round) {
    const TensorDesc desc = random_desc(random);
    SCOPED_TRACE(to_string(desc));
    const auto first = static_cast<int64_t>(random() % desc.count());
    const auto count = static_cast<int64_t>(1 + random() % (desc.count() - first));
    std::vector<int32_t> storage(storage_count(desc));
    std::iota(storage.begin(), storage.end(), 0);
    std::vector<int32_t> dense(count);
    const ElementMap map(desc);
    map.gather(reinterpret_cast<std::byte*>(storage.data()), first, count,
               reinterpret_cast<std::byte*>(dense.data()));
    std::vector<int32_t> expected(storage.size(), -1);
    for (int64_t i = 0; i < count; ++i) {
      ASSERT_EQ(dense[i], offset_of(desc, coordinates_of(first + i, desc.shape)));
      expected[dense[i]] = dense[i];
    }
    if (!may_overlap(desc)) {
      ASSERT_EQ(std::ssize(std::set(dense.begin(), dense.end())), count);
    }
    storage.assign(storage.size(), -1);
    map.scatter(reinterpret_cast<std::byte*>(dense.data()), first, count,
                reinterpret_cast<std::byte*>(storage.data()));
    ASSERT_EQ(storage, expected);
  }
}

TEST(TensorReader, ReadsAnyBlockAsItsRows) {
  std::mt19937 random(2);
  const auto below = [&](int64_t n) { return static_cast<int64_t>(random() % n); };
  for (int round = 0; round < 300; ++round) {
    const DType dtype = std::array{DType::u8, DType::bf16, DType::f32, DType::f64}[round % 4];
    const Shape shape = {2, 1 + below(90), 1 + below(90)};
    const int64_t gap = below(3);
    const std::array<Shape, 4> strides = {contiguous_strides(shape), Shape{9000, shape[2] + gap, 1},
                                          Shape{9000, 1, shape[1] + gap}, Shape{0, 2 * gap, 3}};
    const NewTensor tensor(make_strided_desc(dtype, shape, strides[round / 4 % 4]));
    SCOPED_TRACE(to_string(tensor.view.desc));
    for (int64_t i = 0; i < storage_count(tensor.view.desc); ++i)
      store_scalar(dtype, static_cast<double>(below(256)), tensor.data + i * size_of(dtype));
    // Some blocks run on into the second matrix.
    const int64_t row = below(shape[1]);
    const int64_t column = round % 3 == 0 ? 0 : below(shape[2]);
    const int64_t rows = 1 + below(shape[1]);
    const int64_t columns = shape[2] - column;
    std::vector<double> wide;
    std::vector<float> narrow;
    TensorReader(tensor.view).block(row * shape[2] + column, rows, columns, shape[2], wide);
    TensorReader(tensor.view).block(row * shape[2] + column, rows, columns, shape[2], narrow);
    for (int64_t i = 0; i < rows * columns; ++i) {
      const Shape at = coordinates_of((row + i / columns) * shape[2] + column + i % columns, shape);
      ASSERT_EQ(wide[i], load_scalar(dtype, tensor.data + offset_of(tensor.view.desc, at) * size_of(dtype)))
          << i;
      ASSERT_EQ(narrow[i], wide[i]) << i;
    }
  }
}

template <class T>
void expect_lines_woven(DType dtype, int64_t lines) {
  constexpr int64_t kLength = 77;
  constexpr int64_t kSpacing = 100;
  std::vector<T> storage(lines * kSpacing);
  std::iota(storage.begin(), storage.end(), 0);
  std::vector<T> dense(lines * kLength + 1, 9999);
  ElementMap(make_strided_desc(dtype, {kLength, lines}, {1, kSpacing}))
      .gather(reinterpret_cast<std::byte*>(storage.data()), 0, lines * kLength,
              reinterpret_cast<std::byte*>(dense.data()));
  for (int64_t i = 0; i < lines * kLength; ++i)
    ASSERT_EQ(dense[i], i % lines * kSpacing + i / lines) << lines;
  EXPECT_EQ(dense.back(), 9999);
}

TEST(ElementMap, WeavesShortRowsOnEveryTarget) {
  on_each_target([] {
    for (int64_t lines = 2; lines <= 5; ++lines) {
      expect_lines_woven<uint16_t>(DType::f16, lines);
      expect_lines_woven<int32_t>(DType::s32, lines);
    }
  });
}

}  // namespace
}  // namespace conform
