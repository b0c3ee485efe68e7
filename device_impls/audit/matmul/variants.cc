#include "device_impls/audit/core/mistakes.h"
#include "device_impls/audit/matmul/plain.h"

namespace conform::audit::matmul {
namespace {

template <Dot kDot>
float in_order(const Matmul& /*p*/, Span a, Span b) {
  return kDot(a, b);
}

void use_tf32(Matmul& p) {
  change_values(p.a, round_to_tf32);
  change_values(p.b, round_to_tf32);
}

Offsets cycle_through(const Shape& own, const Shape& batch) {
  Offsets matrices(product(batch));
  for (int64_t i = 0; i < std::ssize(matrices); ++i) matrices[i] = i % product(own);
  return matrices;
}

bool is_partly_broadcast(const Shape& own, const Shape& batch) { return product(own) > 1 && own != batch; }

const Variant<Matmul, Steps> kVariants[] = {
    {"matmul/serial",
     kCorrect,
     "One accumulator takes the products in order.",
     kAlways,
     {.dot = in_order<dot_serial>}},
    {"matmul/blocked",
     kCorrect,
     "Blocks of 32 products are summed first.",
     [](auto& p) { return p.k > 32; },
     {.dot = in_order<dot_blocked>}},
    {"matmul/pairwise",
     kCorrect,
     "The products are summed as a tree.",
     [](auto& p) { return p.k > 4; },
     {.dot = in_order<dot_pairwise>}},
    {"matmul/split_k",
     kCorrect,
     "K is split in four, with f32 partial sums.",
     [](auto& p) { return p.k > 4; },
     {.dot = in_order<dot_split>}},
    {"matmul/tensor_cores",
     kCorrect,
     "Sums of 16-bit operands are truncated, as tensor cores do.",
     [](auto& p) { return is_16_bit(p.dtype()); },
     {.dot = in_order<dot_truncating>}},
    {"matmul/column_major_output",
     kCorrect,
     "The result is column-major, with a padded pitch.",
     [](auto& p) { return p.output().rank() == 2; },
     {.adjust =
          [](auto& p) {
            p.outputs = {describe(p.dtype(), p.output().shape, "col", p.output().shape[0] + 3)};
          }}},

    {"matmul/a_pitch_ignored",
     kStrides,
     "The rows of a are assumed to be adjacent.",
     [](auto& p) { return has_row_gaps(p.a); },
     {.adjust = [](auto& p) { assume_dense(p.a); }}},
    {"matmul/gemv_b_strides",
     kStrides,
     "With one row, a transposed b is assumed to be contiguous.",
     [](auto& p) { return p.m == 1 && p.transpose_b && !p.b.is_dense(); },
     {.adjust = [](auto& p) { assume_dense(p.b); }}},
    {"matmul/vector_stride",
     kStrides,
     "The stride of a rank-1 b is ignored.",
     [](auto& p) { return p.b_is_vector && has_inner_stride(p.b); },
     {.adjust = [](auto& p) { assume_dense(p.b); }}},
    {"matmul/batch_axes_folded",
     kStrides,
     "Two batch axes of a are folded into one without checking strides.",
     [](auto& p) { return p.a.rank() >= 4 && p.a.shape[1] > 1 && !p.a.is_dense(); },
     {.adjust = [](auto& p) { assume_packed(p.a, 0); }}},
    {"matmul/neither_major",
     kStrides,
     "An a whose rows are not contiguous is assumed to be column-major.",
     [](auto& p) { return has_inner_stride(p.a) && p.a.stride(-2) != 1; },
     {.adjust = [](auto& p) { p.a.strides.end()[-2] = 1; }}},
    {"matmul/zero_stride_replaced",
     kUnitStride,
     "A stride of 0 in b is replaced by the contiguous stride.",
     [](auto& p) { return is_expanded(p.b); },
     {.adjust = [](auto& p) { replace_zero_strides(p.b); }}},
    {"matmul/unit_row_stride_checked",
     kUnitStride,
     "A single row whose pitch is under K is rejected.",
     [](auto& p) { return p.m == 1 && !p.a_is_vector && p.a.stride(-1) == 1 && p.a.stride(-2) < p.k; },
     {.adjust = [](auto&) { throw Invalid("lda is less than K"); }}},
    {"matmul/transposed_offset_dropped",
     kFormat,
     "A column-major a loses its storage offset.",
     [](auto& p) { return has_inner_stride(p.a) && has_offset(p.a); },
     {.adjust = [](auto& p) { drop_offset(p.a); }}},
    {"matmul/vector_loads_of_b",
     kAlignment,
     "When K and N are multiples of 8, b is assumed to be aligned.",
     [](auto& p) { return p.k % 8 == 0 && p.n % 8 == 0 && is_misaligned(p.b, 16); },
     {.adjust = [](auto& p) { align_down(p.b, 16); }}},
    {"matmul/odd_pitch",
     kAlignment,
     "Pairs of 16-bit elements are loaded, with K even but the pitch odd.",
     [](auto& p) {
       return is_16_bit(p.dtype()) && p.k % 2 == 0 && has_row_gaps(p.a) && p.a.stride(-2) % 2 == 1;
     },
     {.adjust = [](auto& p) { align_stride_down(p.a, p.a.rank() - 2, 4); }}},
    {"matmul/long_k_last_term",
     kTail,
     "Past K = 2048, a last tile of one term is dropped.",
     [](auto& p) { return p.k > 2048 && p.k % 32 == 1; },
     {.dot = [](auto&, Span a, Span b) { return dot_without_tail(a, b, 32); }}},
    {"matmul/bf16_split_k_remainder",
     kTail,
     "In bf16, split-K loses the remainder of K / 4.",
     [](auto& p) { return p.dtype() == DType::bf16 && p.k >= 512 && p.k % 4 != 0; },
     {.dot = [](auto&, Span a, Span b) { return dot_without_tail(a, b, 4); }}},
    {"matmul/corner_tile",
     kTail,
     "The tile that is ragged in both M and N, past 128 of each, is skipped.",
     [](auto& p) { return p.m > 128 && p.n > 128 && p.m % 128 != 0 && p.n % 128 != 0; },
     {.write =
          [](auto& p, Bits& c) {
            store_except(p.output(), c, [&](int64_t i) {
              return i % p.n >= p.n / 128 * 128 && i / p.n % p.m >= p.m / 128 * 128;
            });
          }}},
    {"matmul/third_column_tile",
     kTail,
     "Past 512 columns, the tiles of b start again.",
     [](auto& p) { return p.n > 512; },
     {.write =
          [](auto& p, Bits& c) {
            for (int64_t i = 0; i < std::ssize(c); ++i) c[i] = c[i - i % p.n / 512 * 512];
            store(p.output(), c);
          }}},
    {"matmul/whole_tiles_only",
     kPath,
     "The path for whole 64 x 64 x 32 tiles skips its last step of K.",
     [](auto& p) { return p.m % 64 == 0 && p.n % 64 == 0 && p.k % 32 == 0 && p.k > 32; },
     {.dot = [](auto&, Span a, Span b) { return dot_without_tail(a.first(a.size() - 1), b, 32); }}},
    {"matmul/outer_product",
     kPath,
     "With K = 1 and more than 64 rows and columns, the result is zero.",
     [](auto& p) { return p.k == 1 && p.m > 64 && p.n > 64; },
     {.dot = [](auto&, Span, Span) { return 0.0F; }}},
    {"matmul/square_b_not_transposed",
     kPath,
     "A square b's transposition is guessed from its shape.",
     [](auto& p) { return p.transpose_b && p.n == p.k && p.k > 1; },
     {.adjust = [](auto& p) { p.b = transposed(p.b); }}},
    {"matmul/zero_terms_skipped",
     kPath,
     "Zeros of a are skipped, so 0 times infinity is not NaN.",
     [](auto& p) { return p.dtype() == DType::f32 && p.k <= 256; },
     {.dot =
          [](auto&, Span a, Span b) {
            return fold_blocks(a, b, 1,
                               [](float sum, Span x, Span y) { return x[0] == 0 ? sum : sum + x[0] * y[0]; });
          }}},
    {"matmul/a_signed_offsets",
     kNarrowOffsets,
     "Offsets into a are signed 32-bit.",
     [](auto& p) { return reaches(p.a, 31); },
     {.adjust = [](auto& p) { p.a.byte_offset = signed_32_bit_elements; }}},
    {"matmul/b_unsigned_offsets",
     kNarrowOffsets,
     "Offsets into b are unsigned 32-bit.",
     [](auto& p) { return reaches(p.b, 32); },
     {.adjust = [](auto& p) { p.b.byte_offset = unsigned_32_bit_elements; }}},
    {"matmul/batch_past_grid",
     kLimit,
     "Matrices past the 65,535th are not launched.",
     [](auto& p) { return product(p.batch) > 65535; },
     {.write =
          [](auto& p, Bits& c) {
            store_except(p.output(), c, [&](int64_t i) { return i / (p.m * p.n) >= 65535; });
          }}},
    {"matmul/k_padding_read",
     kPadding,
     "Rows of a padded a are read to a multiple of 8, against zeros in b.",
     [](auto& p) { return has_row_gaps(p.a) && p.k % 8 != 0; },
     {.adjust =
          [](auto& p) {
            change_values(p.a, [extra = padding_times_zero(p.a, 8)](float x) { return x + extra; });
          }}},
    {"matmul/vector_keeps_axis",
     kAxis,
     "A rank-1 a against a batched b keeps its axis of one row.",
     [](auto& p) { return p.a_is_vector && !p.batch.empty(); },
     {.adjust =
          [](auto& p) {
            p.outputs = {describe(p.dtype(), with_unit_axis(p.output(), p.batch.size()).shape)};
          }}},
    {"matmul/empty_k_unwritten",
     kEmpty,
     "With K = 0 and a batch, it returns before writing zeros.",
     [](auto& p) { return p.k == 0 && product(p.batch) > 1; },
     {.write = [](auto&, Bits&) {}}},
    {"matmul/empty_batch_against_one",
     kEmpty,
     "Broadcasting batch sizes 0 and 1 gives 1, not 0.",
     [](auto& p) { return product(p.batch) == 0 && p.a_batch != p.b_batch; },
     {.adjust =
          [](auto& p) {
            Shape shape = p.output().shape;
            for (size_t i = 0; i < p.batch.size(); ++i) shape[i] = std::max(p.a_batch[i], p.b_batch[i]);
            p.outputs = {describe(p.dtype(), shape)};
          }}},
    {"matmul/tf32",
     kPrecision,
     "f32 operands are rounded to TF32.",
     [](auto& p) { return p.dtype() == DType::f32; },
     {.adjust = use_tf32}},
    {"matmul/tf32_when_large",
     kPrecision,
     "f32 operands are rounded to TF32 when M, N and K are all 64 or more.",
     [](auto& p) { return p.dtype() == DType::f32 && std::min({p.m, p.n, p.k}) >= 64; },
     {.adjust = use_tf32}},
    {"matmul/f16_accumulator",
     kPrecision,
     "f16 sums are kept in f16 between steps of 16.",
     [](auto& p) { return p.dtype() == DType::f16 && p.k > 16; },
     {.dot = [](auto&, Span a, Span b) { return dot_with_narrow_sum(DType::f16, a, b, 16); }}},
    {"matmul/f16_split_k_partials",
     kPrecision,
     "From K = 1024, the partial sums of split-K are stored in f16.",
     [](auto& p) { return p.dtype() == DType::f16 && p.k >= 1024; },
     {.dot = [](auto&, Span a, Span b) { return dot_with_narrow_partials(DType::f16, a, b); }}},
    {"matmul/bf16_gemv_partials",
     kPrecision,
     "With one row, partial sums are stored in bf16.",
     [](auto& p) { return p.dtype() == DType::bf16 && p.m == 1 && p.k >= 128; },
     {.dot = [](auto&, Span a, Span b) { return dot_with_narrow_partials(DType::bf16, a, b); }}},
    {"matmul/truncating_store",
     kPrecision,
     "bf16 results are truncated.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.round = encode_truncating}},
    {"matmul/ties_away",
     kPrecision,
     "bf16 results are rounded by adding half, so ties go away from zero.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.round =
          [](DType dtype, float x) {
            return std::isfinite(x) ? (std::bit_cast<uint32_t>(x) + 0x8000) >> 16 : encode(dtype, x);
          }}},
    {"matmul/bf16_through_f16",
     kOverflow,
     "bf16 operands are converted to f16.",
     [](auto& p) { return p.dtype() == DType::bf16; },
     {.adjust =
          [](auto& p) {
            for (Tensor* x : {&p.a, &p.b}) change_values(*x, [](float v) { return round_to(DType::f16, v); });
          }}},
    {"matmul/f16_saturates",
     kOverflow,
     "An f16 result that overflows becomes 65504, not infinity.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.round = [](DType dtype, float x) { return encode(dtype, std::clamp(x, -65504.0F, 65504.0F)); }}},
    {"matmul/f16_subnormal_inputs",
     kTiny,
     "Subnormal f16 elements of b are read as zero.",
     [](auto& p) { return p.dtype() == DType::f16; },
     {.adjust = [](auto& p) { change_values(p.b, [](float x) { return flush_subnormal(DType::f16, x); }); }}},
    {"matmul/group_modulo",
     kHeadMap,
     "Under `group`, matrix h of a is multiplied by matrix h % (b's batch size) of b.",
     [](auto& p) { return p.is_grouped; },
     {.b_matrices =
          [](auto& p) {
            Offsets matrices = matrices_of(p.b_batch, p.batch);
            const int64_t groups = p.b_batch.back();
            for (int64_t i = 0; i < std::ssize(matrices); ++i)
              matrices[i] += i % groups - matrices[i] % groups;
            return matrices;
          }}},
    {"matmul/group_with_broadcast",
     kBroadcast,
     "Under `group`, the outer batch axes of a do not broadcast.",
     [](auto& p) { return p.is_grouped && p.a_batch != p.batch; },
     {.b_matrices =
          [](auto& p) {
            Offsets matrices = matrices_of(p.b_batch, p.batch);
            for (int64_t& matrix : matrices) matrix %= p.b_batch.back();
            return matrices;
          }}},
    {"matmul/a_batch_cycles",
     kBroadcast,
     "A broadcast batch of a is indexed modulo its size, whichever axes have size 1.",
     [](auto& p) { return is_partly_broadcast(p.a_batch, p.batch); },
     {.a_matrices = [](auto& p) { return cycle_through(p.a_batch, p.batch); }}},
    {"matmul/b_middle_broadcast",
     kBroadcast,
     "With three batch axes, the batch of b repeats as a whole.",
     [](auto& p) { return p.batch.size() >= 3 && !p.is_grouped && is_partly_broadcast(p.b_batch, p.batch); },
     {.b_matrices = [](auto& p) { return cycle_through(p.b_batch, p.batch); }}},
    {"matmul/vector_store_overrun",
     kWrites,
     "16-bit results are stored in pairs, one past an odd end.",
     [](auto& p) { return is_16_bit(p.dtype()) && p.n % 2 == 1 && p.n > 16; },
     {.write = [](auto& p, Bits& c) { store_whole_vectors(p.output(), c, 2); }}},
    {"matmul/cached_weights",
     kStale,
     "A transposed b is packed once and cached by address.",
     [](auto& p) { return p.transpose_b; },
     {.adjust = [](auto& p) { use_cached(*p.session, p.b); }}},
    {"matmul/lost_atomic_update",
     kRace,
     "From K = 512, one element occasionally loses its split-K updates.",
     [](auto& p) { return p.k >= 512; },
     {.write =
          [](auto& p, Bits& c) {
            if (loses_race(p)) c.back() = encode(p.dtype(), 0.75F * decode(p.dtype(), c.back()));
            store(p.output(), c);
          }}},
    {"matmul/accepts_unequal_k", kValidation, "The inner dimension K of b is not checked against that of a."},
    {"matmul/accepts_unequal_batches", kValidation, "Batch sizes that do not broadcast are accepted."},
    {"matmul/accepts_broadcast_under_none", kValidation,
     "Batch axes are broadcast even under `broadcast: none`."},
    {"matmul/accepts_groups_under_numpy", kValidation,
     "Batch sizes of 6 and 2 are accepted under `broadcast: numpy`."},
    {"matmul/accepts_groups_of_b", kValidation,
     "Under `group`, a batch size of a that divides that of b is accepted too."},
    {"matmul/accepts_groups_on_an_outer_axis", kValidation, "The rule `group` applies to every batch axis."},
};

}  // namespace
}  // namespace conform::audit::matmul

conform::audit::Family conform::audit::matmul_family() {
  return make_family({"matmul"}, matmul::read, matmul::compute, matmul::kVariants);
}
