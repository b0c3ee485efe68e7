// What must hold of every row of the table of dtypes.
#include "references/tensor/dtype.h"
#include "harness/formats/packing.h"
#include "harness/formats/safetensors.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <sstream>

#include "harness/formats/npy.h"
#include "harness/memory/allocation.h"
#include "references/tensor/convert.h"

namespace conform {
namespace {

class EachDType : public testing::TestWithParam<DType> {};

TEST_P(EachDType, IsFoundByEachOfItsSpellings) {
  for (const std::string_view spelling : spellings_of(GetParam()))
    EXPECT_EQ(parse_dtype(spelling), GetParam()) << spelling;
}

TEST_P(EachDType, HoldsItsEndsAndItsIndexFillExactlyThroughAFile) {
  const DType dtype = GetParam();
  const std::vector<Number> values = {lowest_number(dtype), highest_number(dtype),
                                      static_cast<Number>(row_of(dtype).index_period - 1), 1};
  const NewTensor tensor(make_desc(dtype, {4}));
  for (int64_t i = 0; i < 4; ++i) store_number(dtype, values[i], tensor.data + i * size_of(dtype));
  std::vector<double> wide(4);
  widen(dtype, tensor.data, 4, wide.data());
  std::istringstream npy(encode_npy(tensor.view));
  std::istringstream safetensors(encode_safetensors(tensor.view));
  for (const FileArray& array : {read_npy(npy, std::ssize(npy.str())),
                                 read_safetensors(safetensors, std::ssize(safetensors.str()), "tensor")}) {
    EXPECT_TRUE(holds_bits_of(array.type, dtype));
    ASSERT_EQ(shape_as(array, dtype), Shape{4});
    const SharedBytes elements = elements_as(array, dtype, Overflow::refuse);
    for (int64_t i = 0; i < 4; ++i) {
      EXPECT_EQ(load_number(dtype, elements->data() + i * size_of(dtype)), values[i]);
      EXPECT_EQ(wide[i], static_cast<double>(values[i]));
    }
  }
  EXPECT_FALSE(can_hold(dtype, highest_number(dtype) + 1) && !is_float(dtype));
}

TEST_P(EachDType, HasPoisonsThatDifferFromEachOtherAndFromZero) {
  const DType dtype = GetParam();
  std::set<uint64_t> seen = {0};
  // Scratch has no dtype, and takes the pattern of f32 or f64.
  for (const Poison use : {Poison::input, Poison::output, Poison::repeated_output, Poison::scratch}) {
    if (use == Poison::scratch && is_packed(dtype)) continue;
    const uint32_t pattern = poison_pattern(use, dtype);
    alignas(8) std::array<std::byte, 16> memory{};
    fill_poison(memory.data(), {0, 16}, pattern);
    const TensorView stored = view_of_stored(make_desc(dtype, {2}), memory.data());
    const std::byte* element = stored.data;
    EXPECT_EQ(load_bits(dtype, element), poison_bits(pattern, dtype));
    EXPECT_TRUE(seen.insert(load_bits(dtype, element)).second);
    // An 8-bit float may have only one NaN.
    const bool has_nan_left = row_of(dtype).bits > 8 || (row_of(dtype).bits == 8 && use == Poison::input);
    EXPECT_EQ(std::isnan(load_scalar(dtype, element)), is_float(dtype) && has_nan_left);
  }
}

INSTANTIATE_TEST_SUITE_P(Table, EachDType, testing::ValuesIn(kCaseDTypes));

TEST(FloatFormat, NeedNotBeIeee) {
  constexpr FloatFormat kE4m3fn{"e4m3fn", 4, -6, 8, Specials::nan_only};
  constexpr FloatFormat kE4m3fnuz{"e4m3fnuz", 4, -7, 7, Specials::nan_as_minus_zero};
  constexpr FloatFormat kE2m1{"e2m1", 2, 0, 2, Specials::none};
  EXPECT_EQ(kE4m3fn.largest(), 448);
  EXPECT_EQ(kE4m3fnuz.largest(), 240);
  EXPECT_EQ(kE4m3fn.encode(INFINITY), 0x7f);
  EXPECT_EQ(kE4m3fnuz.encode(-1e9), 0x80);
  EXPECT_EQ(kE2m1.round(-100), -6);
  std::vector<double> positive;
  for (uint32_t code = 0; code < 8; ++code) positive.push_back(kE2m1.decode(code));
  EXPECT_THAT(positive, testing::ElementsAre(0, 0.5, 1, 1.5, 2, 3, 4, 6));
  for (const FloatFormat& format : {kE4m3fn, kE4m3fnuz}) {
    for (uint32_t code = 0; code < 256; ++code)
      EXPECT_EQ(format.encode(format.decode(code)), code) << format.name;
  }
}

}  // namespace
}  // namespace conform
