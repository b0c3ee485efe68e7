// conform._core. python/conform/_core.pyi describes it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "harness/backends/memory_checks.h"
#include "harness/formats/safetensors.h"
#include "harness/gate/verdict.h"
#include "harness/python/reference.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_tolerance.h"
#include "harness/suite/stock_operators.h"
#include "harness/system/control_groups.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace conform::python {
namespace {

namespace nb = nanobind;

// A dtype's name, and the elements' bits as integers with no negative stride.
using Array = std::pair<std::string, nb::ndarray<nb::ro, nb::device::cpu>>;
using KernelOutputs = std::tuple<std::vector<Array>, std::vector<Array>, bool, bool>;  // As in Outputs.
using Bytes = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

DType dtype_named(const std::string& name) {
  if (const std::optional<DType> dtype = parse_dtype(name)) return *dtype;
  throw InputError("conform has no dtype " + name);
}

TensorDesc desc_of(const std::string& dtype, const Shape& shape, const Shape& strides) {
  return strides == contiguous_strides(shape) ? make_desc(dtype_named(dtype), shape)
                                              : make_strided_desc(dtype_named(dtype), shape, strides);
}

std::vector<TensorView> views_of(const std::vector<Array>& arrays) {
  std::vector<TensorView> views;
  for (const auto& [dtype, bits] : arrays) {
    Shape shape;
    Shape strides;
    for (size_t axis = 0; axis < bits.ndim(); ++axis) {
      shape.push_back(static_cast<int64_t>(bits.shape(axis)));
      strides.push_back(bits.stride(axis));
    }
    views.push_back({desc_of(dtype, shape, strides), static_cast<const std::byte*>(bits.data())});
  }
  return views;
}

Inputs or_null(const std::vector<std::optional<const StagedTensor*>>& inputs) {
  Inputs pointers;
  for (const auto& input : inputs) pointers.push_back(input.value_or(nullptr));
  return pointers;
}

void bind_memory(nb::module_& module) {
  nb::class_<StagedTensor>(module, "Staged")
      .def("__init__",
           [](StagedTensor* self, const std::string& dtype, const Shape& shape, const Shape& strides,
              int64_t offset, int64_t guard_bytes) {
             new (self) StagedTensor(desc_of(dtype, shape, strides), offset, guard_bytes, [](std::byte*) {});
           })
      .def_prop_ro("base", [](const StagedTensor& self) { return self.allocation().base; })
      .def_prop_ro("first", [](const StagedTensor& self) { return self.allocation().first; })
      .def_prop_ro(
          "memory",
          [](const StagedTensor& self) {
            // Python writes the elements.
            auto* start = const_cast<std::byte*>(self.operand().view.data) - self.allocation().first;
            return nb::ndarray<nb::numpy, uint8_t>(start, {static_cast<size_t>(self.allocation().bytes)});
          },
          nb::rv_policy::reference_internal)
      .def("safetensors",
           [](const StagedTensor& self) {
             const std::string file = encode_safetensors(self.operand().view);
             return nb::bytes(file.data(), file.size());
           })
      .def(
          "damage",
          [](const StagedTensor& self, const Bytes& memory, const std::string& name,
             bool may_change) -> std::optional<std::pair<std::string_view, std::string>> {
            require<InputError>(std::cmp_equal(memory.size(), self.allocation().bytes), "the sizes differ");
            try {
              check_input(self, reinterpret_cast<const std::byte*>(memory.data()), name, may_change);
            } catch (const BackendFault& fault) {
              return std::pair(name_of(fault.kind), fault.what());
            }
            return std::nullopt;
          },
          Unlocked());
  module.def("poison", [](const std::string& dtype, bool is_repeat) {
    return poison_pattern(is_repeat ? Poison::repeated_output : Poison::output, dtype_named(dtype));
  });
}

void bind_judge(nb::module_& module) {
  using MaybeInputs = std::vector<std::optional<const StagedTensor*>>;
  using Names = std::vector<std::string>;
  nb::class_<ToleranceTable>(module, "Tolerances")
      .def("__init__",
           [](ToleranceTable* self, const std::string& name, const std::string& text, bool as_written,
              const std::string& own) {
             const RoundingRule rule = as_written ? RoundingRule::as_written : RoundingRule::anywhere;
             new (self) ToleranceTable(text.empty() ? read_tolerances(name, rule, {own})
                                                    : parse_tolerances(parse_yaml(text, name), rule, {own}));
           })
      .def("to_yaml", &ToleranceTable::to_yaml);
  nb::class_<Reference>(module, "Reference")
      .def(nb::init<const std::string&, const std::string&>())
      .def("__init__",
           [](Reference* self, const std::string& entry, const std::string& formula,
              const std::vector<std::pair<std::string, std::string>>& origins, const std::string& call) {
             std::vector<SourceLine> lines;
             lines.reserve(origins.size());
             for (const auto& [place, text] : origins) lines.push_back({place, text});
             new (self) Reference(entry, formula, lines, call);
           })
      .def("infer",
           [](const Reference& self, const Names& names, const MaybeInputs& inputs) {
             std::vector<std::pair<std::string_view, Shape>> outputs;
             for (const TensorDesc& desc : self.infer({names, or_null(inputs)}))
               outputs.emplace_back(name_of(desc.dtype), desc.shape);
             return outputs;
           })
      .def("view_sources",
           [](const Reference& self, const Names& names, const MaybeInputs& inputs) {
             return self.view_sources({names, or_null(inputs)});
           })
      .def(
          "judge",
          [](const Reference& self, const Names& names, const MaybeInputs& inputs, const MaybeInputs& warmup,
             const Names& output_names, const std::vector<KernelOutputs>& given,
             const ToleranceTable& tolerances, double explain_seconds, bool needs_finite) {
            std::vector<Outputs> kernels;
            kernels.reserve(given.size());
            for (const auto& [outputs, repeated, is_poisoned, equal_warmup] : given) {
              kernels.push_back({views_of(outputs),
                                 is_poisoned ? std::optional(Poison::output) : std::nullopt,
                                 views_of(repeated), equal_warmup});
            }
            std::vector<std::pair<std::string, Names>> results;
            for (const Judgement& judgement :
                 self.judge({names, or_null(inputs)}, or_null(warmup), output_names, kernels, tolerances,
                            {.explain_seconds = explain_seconds, .needs_finite = needs_finite})) {
              results.emplace_back(render_result_line({{}, judgement}), judgement.inconclusive_outputs);
            }
            return results;
          },
          Unlocked());
  module.def("stock_inputs", [](const std::string& name) {
    std::vector<std::pair<std::string, std::string_view>> inputs;
    const Operator* op = find_operator(name);
    for (const InputSpec& input : op != nullptr ? op->inputs : std::vector<InputSpec>())
      inputs.emplace_back(input.name, input.arity == Arity::list       ? "list"
                                      : input.arity == Arity::optional ? "optional"
                                                                       : "required");
    return inputs;
  });
  module.def("stock_defaults", [](const std::string& name) {
    std::map<std::string, AttrValue> defaults;
    const Operator* op = find_operator(name);
    for (const AttrSpec& attr : op != nullptr ? op->attrs : std::vector<AttrSpec>())
      defaults.emplace(attr.name, attr.default_value);
    return defaults;
  });
  module.def("stock_updates", [](const std::string& name) {
    const Operator* op = find_operator(name);
    return op != nullptr ? op->updates : std::vector<size_t>();
  });
}

void bind_reports(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def("__init__",
           [](Run* self, const std::string& json) {
             new (self) Run(parse_results(json, "results"));
             self->conform_version = CONFORM_VERSION;
             self->verdict = verdict_of(*self);
           })
      .def("json", &render_json)
      .def("html", &render_html);
  module.def("describe",
             [](const std::string& line) { return render_result(parse_result_line(line, "result")); });
  module.def("terminal_safe", [](const std::string& text) { return terminal_safe(text); });
}

}  // namespace
}  // namespace conform::python

NB_MODULE(_core, module) {             // NOLINT(performance-unnecessary-value-param)
  nanobind::set_leak_warnings(false);  // A test's failure may outlive the module.
  const nanobind::exception<conform::InputError> registered(module, "InputError", PyExc_ValueError);
  static const std::shared_ptr<void> kThreadLimit = conform::limit_threads_to_quota();
  module.attr("VERSION") = CONFORM_VERSION;
  conform::python::bind_memory(module);
  conform::python::bind_judge(module);
  conform::python::bind_reports(module);
}
