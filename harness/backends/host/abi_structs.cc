#include "harness/backends/host/abi_structs.h"

#include <utility>

namespace conform {
namespace {

DLDataType dl_type_of(DType dtype) {
  return {row_of(dtype).dlpack_code, static_cast<uint8_t>(row_of(dtype).bits), 1};
}

ConformAttr abi_attr(const CallAttr& attr) {
  ConformAttr result{
      .name = attr.name.c_str(), .kind = CONFORM_ATTR_NONE, .is_default = attr.is_default ? 1 : 0};
  if (const auto* integer = std::get_if<int64_t>(&attr.value)) {
    result.kind = CONFORM_ATTR_INT;
    result.integer = *integer;
  } else if (const auto* real = std::get_if<double>(&attr.value)) {
    result.kind = CONFORM_ATTR_FLOAT;
    result.real = *real;
  } else if (const auto* truth = std::get_if<bool>(&attr.value)) {
    result.kind = CONFORM_ATTR_BOOL;
    result.integer = *truth ? 1 : 0;
  } else if (const auto* text = std::get_if<std::string>(&attr.value)) {
    result.kind = CONFORM_ATTR_STRING;
    result.string = text->c_str();
  } else if (const auto* integers = std::get_if<Shape>(&attr.value)) {
    result.kind = CONFORM_ATTR_INTS;
    result.num_ints = integers->size();
    result.ints = integers->data();
  }
  return result;
}

}  // namespace

std::optional<DType> dtype_of(DLDataType type) {
  for (const DType dtype : kCaseDTypes) {
    const DLDataType known = dl_type_of(dtype);
    if (known.code == type.code && known.bits == type.bits && known.lanes == type.lanes) return dtype;
  }
  return std::nullopt;
}

AbiTensor::AbiTensor(TensorDesc desc, const Allocation& allocation, std::byte* memory, DLDevice device)
    : desc_(std::move(desc)) {
  for (const auto [begin, end] : allocation.live)
    live_.push_back({static_cast<size_t>(begin), static_cast<size_t>(end)});
  // A scalar's strides must not be null, which would mean tiled.
  desc_.shape.reserve(1);
  desc_.strides.reserve(1);
  tensor_.dl = {.data = memory + allocation.base,
                .device = device,
                .ndim = static_cast<int32_t>(desc_.rank()),
                .dtype = dl_type_of(desc_.dtype),
                .shape = desc_.shape.data(),
                .strides = is_tiled(desc_.layout) ? nullptr : desc_.strides.data(),
                .byte_offset = static_cast<uint64_t>(allocation.first - allocation.base)};
  tensor_.layout =
      name_of(desc_.layout).data();  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal.
  tensor_.ld = desc_.ld;
  tensor_.allocation = memory;
  tensor_.allocation_bytes = static_cast<size_t>(allocation.bytes);
  tensor_.num_live = live_.size();
  tensor_.live = live_.data();
}

AbiNode::AbiNode(const CallNode& node, bool in_graph) : input_names_(c_strings(node.input_names)) {
  attrs_.reserve(node.attrs.size());
  for (const CallAttr& attr : node.attrs) attr_pointers_.push_back(&attrs_.emplace_back(abi_attr(attr)));
  in_place_.reserve(node.in_place.size());
  for (const auto& [output, input, is_update] : node.in_place)
    in_place_pointers_.push_back(&in_place_.emplace_back(ConformInPlace{output, input, is_update ? 1 : 0}));
  node_ = {.name = node.name.c_str(),
           .op = node.op.c_str(),
           .num_inputs = input_names_.size(),
           .input_names = input_names_.data(),
           .num_attrs = attrs_.size(),
           .attrs = attr_pointers_.data(),
           .takes_list = node.takes_list ? 1 : 0,
           .num_in_place = in_place_.size(),
           .in_place = in_place_pointers_.data()};
  if (!in_graph) return;
  node_.inputs = node.inputs.data();
  node_.num_outputs = node.outputs.size();
  node_.outputs = node.outputs.data();
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace conform
