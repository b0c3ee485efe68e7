// How packing goes wrong: another layout than the one asked for.
#include "references/operators/diagnostics.h"

#include "references/formula/mistakes.h"
#include "references/primitives/streaming.h"

namespace conform {
namespace {

// Another layout may need a longer or a shorter buffer.
TensorView resized(const TensorView& buffer, int64_t count) {
  return taken(buffer, 0, count, [](int64_t i) { return i; });
}

using EvaluateIn = void (*)(Layout layout, const Evaluation& evaluation);

std::vector<Mistake> in_other_layouts(const CallDesc& call, std::string_view verb, EvaluateIn evaluate) {
  const auto& asked = call.attrs.get<std::string>("layout");
  std::vector<Mistake> found;
  for (const std::string_view name : layout_names()) {
    if (name == asked) continue;
    const Layout layout = parse_layout(name).value_or(Layout::row);
    found.push_back(with_evaluator("layout",
                                   fmt::format("{} the buffer in layout {} instead of {}", verb, name, asked),
                                   [=](const Evaluation& evaluation) { evaluate(layout, evaluation); }));
  }
  return found;
}

void pack_in(Layout layout, const Evaluation& evaluation) {
  const TensorView x = contiguous(evaluation.inputs[0]->view);
  NewTensor packed(make_desc(x.desc.dtype, x.desc.shape, layout));
  ElementMap(packed.view.desc).scatter(x.data, 0, x.desc.count(), packed.data);
  packed.view.desc = make_desc(x.desc.dtype, {storage_count(packed.view.desc)});
  stream_bits(resized(packed.view, evaluation.outputs[0].desc.count()), 0, evaluation.sink);
}

void unpack_in(Layout layout, const Evaluation& evaluation) {
  const TensorView& buffer = evaluation.inputs[0]->view;
  const TensorDesc desc = make_desc(buffer.desc.dtype, evaluation.outputs[0].desc.shape, layout);
  TensorView packed = resized(buffer, storage_count(desc));
  packed.desc = desc;
  stream_bits(packed, 0, evaluation.sink);
}

}  // namespace

const Diagnostics kPackDiagnostics = {
    [](const CallDesc& call) { return in_other_layouts(call, "writes", pack_in); }};
const Diagnostics kUnpackDiagnostics = {
    [](const CallDesc& call) { return in_other_layouts(call, "reads", unpack_in); }};

}  // namespace conform
