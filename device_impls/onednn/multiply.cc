#include "device_impls/onednn/multiply.h"

#include <unordered_map>

#include <oneapi/dnnl/dnnl_debug.h>
#include <oneapi/dnnl/dnnl.hpp>

#include "device_impls/adapter/answer.h"

namespace conform::onednn {
namespace {

using adapter::cannot_ask;
using adapter::Product;
using adapter::View;
using Memory = dnnl::memory;

[[noreturn]] void pass_on(const dnnl::error& error, ConformStatus invalid_means) {
  ConformStatus status = CONFORM_FAILED;
  if (error.status == dnnl_invalid_arguments) status = invalid_means;
  if (error.status == dnnl_unimplemented) status = CONFORM_UNSUPPORTED;
  throw adapter::Stop(status,
                      std::string("oneDNN: ") + error.what() + " (" + dnnl_status2str(error.status) + ")");
}

Memory::data_type type_of(const View& view) {
  if (view.is(kDLFloat, 32)) return Memory::data_type::f32;
  if (view.is(kDLFloat, 16)) return Memory::data_type::f16;
  if (view.is(kDLBfloat, 16)) return Memory::data_type::bf16;
  if (view.is(kDLInt, 32)) return Memory::data_type::s32;
  if (view.is(kDLInt, 8)) return Memory::data_type::s8;
  if (view.is(kDLUInt, 8)) return Memory::data_type::u8;
  cannot_ask("oneDNN has no bool dtype");
}

Memory::desc describe(const View& view) {
  if (view.is_tiled()) cannot_ask("oneDNN has no layout " + view.layout);
  try {
    return {view.shape, type_of(view), view.strides};
  } catch (const dnnl::error& error) {
    // To refuse one tensor's strides is no verdict on the problem.
    pass_on(error, CONFORM_UNSUPPORTED);
  }
}

// A vector as one row of a tensor of this rank.
View as_row(View vector, size_t rank) {
  if (vector.rank() != 1) cannot_ask("a per-column input is not a vector");
  while (vector.rank() < rank) adapter::insert_axis(vector, 0);
  return vector;
}

dnnl::matmul::primitive_desc choose(const Memory::desc& a, const Memory::desc& b, const Memory::desc& bias,
                                    const Memory::desc& c, const dnnl::primitive_attr& attributes,
                                    const dnnl::engine& engine) {
#if DNNL_VERSION_MAJOR < 3
  return {{a, b, bias, c}, attributes, engine};
#else
  return {engine, a, b, bias, c, attributes};
#endif
}

// Whether the library has any product of these types, asked with matrices of one element.
bool has_types(const Product& product) {
  const auto unit = [](const View& view) {
    return Memory::desc({1, 1}, type_of(view), Memory::format_tag::ab);
  };
  try {
    choose(unit(product.a), unit(product.b), {}, unit(product.c), {}, {dnnl::engine::kind::cpu, 0});
    return true;
  } catch (const dnnl::error&) {
    return false;
  }
}

class Call {
 public:
  explicit Call(const Product& product)
      : product_(product), out_zero_point_(static_cast<int32_t>(product.out_zero_point)) {}

  void run(const ConformHost& host) {
    const size_t rank = product_.c.rank();
    attributes_.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    if (product_.a_zero_point) add_zero_point(DNNL_ARG_SRC, *product_.a_zero_point, rank - 2);
    if (product_.b_zero_point) add_zero_point(DNNL_ARG_WEIGHTS, *product_.b_zero_point, rank - 1);
    if (out_zero_point_ != 0)
      add_zero_point(DNNL_ARG_DST, {.dtype = {kDLInt, 32, 1}, .data = &out_zero_point_}, 0);
    if (product_.scale) add_scale(*product_.scale);
    const Memory::desc a = bind(DNNL_ARG_SRC, product_.a);
    const Memory::desc b = bind(DNNL_ARG_WEIGHTS, product_.b);
    const Memory::desc bias =
        product_.bias ? bind(DNNL_ARG_BIAS, as_row(*product_.bias, rank)) : Memory::desc();
    const Memory::desc c = describe(product_.c);
    const dnnl::matmul::primitive_desc chosen = choose(a, b, bias, c, attributes_, engine_);
    host.note(&host, chosen.impl_info_str());

    const Memory::desc scratch = chosen.scratchpad_desc();
    arguments_[DNNL_ARG_SCRATCHPAD] = {scratch, engine_, adapter::allocate_scratch(host, scratch.get_size())};
    arguments_[DNNL_ARG_DST] = {c, engine_, adapter::allocate_output(host, product_.output)};
    dnnl::stream stream(engine_);
    dnnl::matmul(chosen).execute(stream, arguments_);
    stream.wait();
  }

 private:
  Memory::desc bind(int argument, const View& view) {
    const Memory::desc desc = describe(view);
    arguments_[argument] = {desc, engine_, view.data};
    return desc;
  }

  // Binds a scalar, or a value for each index of `axis`, and returns the mask that says which.
  int bind_parameter(int argument, View values, size_t axis) {
    const bool is_scalar = values.rank() == 0;
    if (is_scalar) adapter::insert_axis(values, 0);
    if (!values.is_dense_vector()) cannot_ask("oneDNN takes scales and zero points only as dense vectors");
    bind(argument, values);
    return is_scalar ? 0 : 1 << axis;
  }

  void add_zero_point(int operand, const View& values, size_t axis) {
    const int mask = bind_parameter(DNNL_ARG_ATTR_ZERO_POINTS | operand, values, axis);
#if DNNL_VERSION_MAJOR < 3
    attributes_.set_zero_points(operand, mask, {DNNL_RUNTIME_S32_VAL});
#else
    attributes_.set_zero_points_mask(operand, mask);
#endif
  }

  void add_scale(View values) {
    const size_t rank = product_.c.rank();
#if DNNL_VERSION_MAJOR < 3
    attributes_.set_output_scales(bind_parameter(DNNL_ARG_ATTR_OUTPUT_SCALES, std::move(values), rank - 1),
                                  {DNNL_RUNTIME_F32_VAL});
#else
    // Release 3 applies its scales before the bias, and a post-op after it.
    if (values.rank() == 0) adapter::insert_axis(values, 0);
    dnnl::post_ops after;
    after.append_binary(dnnl::algorithm::binary_mul,
                        bind(DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, as_row(values, rank)));
    attributes_.set_post_ops(after);
#endif
  }

  const Product& product_;
  int32_t out_zero_point_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::primitive_attr attributes_;
  std::unordered_map<int, Memory> arguments_;
};

}  // namespace

void multiply(const Product& product, const ConformHost& host) {
  try {
    Call(product).run(host);
  } catch (const dnnl::error& error) {
    // Release 2 also calls types that it lacks invalid, such as u8 weights.
    pass_on(error, has_types(product) ? CONFORM_INVALID : CONFORM_UNSUPPORTED);
  }
}

}  // namespace conform::onednn
