#include "harness/backends/host/json_bridge.h"

#include <deque>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/backends/host/call_host.h"
#include "harness/backends/host/serve.h"

namespace conform {
namespace {

using Json = nlohmann::json;

// A worker serves one backend, and the ABI's `open` has no argument of the caller's own.
struct Bridge {
  int (*open)() = nullptr;
  int (*run)(const char* call) = nullptr;
  const ConformSetup* setup = nullptr;  // While it opens.
  ConformBackend* backend = nullptr;
  const ConformHost* host = nullptr;  // During a call.
  Json description;                   // These two hold the strings that `backend` points to.
  std::deque<std::vector<const char*>> name_lists;
  std::string answer;
} bridge;

template <class T, class Convert = std::identity>
Json list_of(const T* items, size_t count, Convert convert = {}) {
  Json list = Json::array();
  for (size_t i = 0; items != nullptr && i < count; ++i) list.push_back(convert(items[i]));
  return list;
}

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

Json tensor_json(const ConformTensor* tensor) {
  if (tensor == nullptr) return nullptr;
  const DLTensor& dl = tensor->dl;
  const auto rank = static_cast<size_t>(dl.ndim);
  const auto range_json = [](ConformRange range) { return Json::array({range.begin, range.end}); };
  return {{"handle", address_of(tensor)},
          {"allocation", address_of(tensor->allocation)},
          {"allocation_bytes", tensor->allocation_bytes},
          {"live", list_of(tensor->live, tensor->num_live, range_json)},
          {"base", address_of(dl.data) - address_of(tensor->allocation)},
          {"byte_offset", dl.byte_offset},
          {"dtype", {dl.dtype.code, dl.dtype.bits}},
          {"shape", list_of(dl.shape, rank)},
          {"strides", dl.strides != nullptr ? list_of(dl.strides, rank) : Json()},
          {"layout", tensor->layout},
          {"ld", tensor->ld}};
}

Json attr_value(const ConformAttr& attr) {
  switch (attr.kind) {
    case CONFORM_ATTR_INT:
      return attr.integer;
    case CONFORM_ATTR_FLOAT:
      return {{"float", fmt::format("{}", attr.real)}};  // JSON has no infinity.
    case CONFORM_ATTR_BOOL:
      return attr.integer != 0;
    case CONFORM_ATTR_STRING:
      return attr.string;
    case CONFORM_ATTR_INTS:
      return list_of(attr.ints, attr.num_ints);
    case CONFORM_ATTR_NONE:
      break;
  }
  return nullptr;
}

Json node_json(const ConformNode* node) {
  const auto attr_json = [](const ConformAttr* attr) {
    return Json::array({attr->name, attr_value(*attr), attr->is_default != 0});
  };
  const auto pair_json = [](const ConformInPlace* pair) {
    return Json::array({pair->output, pair->input, pair->is_update != 0});
  };
  return {{"name", node->name},
          {"op", node->op},
          {"input_names", list_of(node->input_names, node->num_inputs)},
          {"inputs", list_of(node->inputs, node->num_inputs)},
          {"outputs", list_of(node->outputs, node->num_outputs)},
          {"takes_list", node->takes_list != 0},
          {"attrs", list_of(node->attrs, node->num_attrs, attr_json)},
          {"in_place", list_of(node->in_place, node->num_in_place, pair_json)}};
}

std::string text_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

ConformStatus pass_on(const Json& call, const ConformHost* host) {
  bridge.host = host;
  const int status = bridge.run(text_of(call).c_str());
  bridge.host = nullptr;
  return static_cast<ConformStatus>(status);
}

ConformStatus pass_on_op(void* /*self*/, const ConformNode* node, const ConformTensor* const* inputs,
                         const ConformHost* host) {
  return pass_on({{"node", node_json(node)}, {"inputs", list_of(inputs, node->num_inputs, tensor_json)}},
                 host);
}

ConformStatus pass_on_graph(void* /*self*/, const ConformGraph* graph, const ConformHost* host) {
  return pass_on({{"value_names", list_of(graph->value_names, graph->num_values)},
                  {"inputs", list_of(graph->inputs, graph->num_inputs, tensor_json)},
                  {"nodes", list_of(graph->nodes, graph->num_nodes, node_json)},
                  {"outputs", list_of(graph->outputs, graph->num_outputs)}},
                 host);
}

const char* c_string(const Json& text) { return text.get_ref<const std::string&>().c_str(); }

void describe_backend(const Json& description) {
  const Json& kept = bridge.description = description;
  const auto names = [&](const char* key) {
    std::vector<const char*>& list = bridge.name_lists.emplace_back();
    for (const Json& name : kept.at(key)) list.push_back(c_string(name));
    list.push_back(nullptr);
    return list.data();
  };
  *bridge.backend = {.name = c_string(kept.at("name")),
                     .version = c_string(kept.at("version")),
                     .device = c_string(kept.at("device")),
                     .driver = c_string(kept.at("driver")),
                     .run_op = kept.at("run_op") ? pass_on_op : nullptr,
                     .run_graph = kept.at("run_graph") ? pass_on_graph : nullptr,
                     .fusions = names("fusions"),
                     .exact_plan = kept.at("exact_plan") ? 1 : 0,
                     .operators = names("operators"),
                     .keywords = names("keywords"),
                     .dtypes = names("dtypes"),
                     .in_place = names("in_place")};
}

// An option's value is not JSON, since it may be any bytes.
const char* ask_setup(const ConformSetup* setup, std::string_view name, const Json& argument) {
  if (name == "option") return setup->option(setup, c_string(argument));
  if (name == "message") setup->message(setup, c_string(argument));
  if (name == "describe") describe_backend(argument);
  return nullptr;
}

const char* ask_host(const ConformHost* host, std::string_view name, const Json& request) {
  Json answer;
  if (name == "output") {
    const std::vector<int64_t> shape = request.at(4);
    answer = tensor_json(host->output(host, request.at(1), {request.at(2), request.at(3), 1},
                                      static_cast<int32_t>(shape.size()), shape.data(),
                                      c_string(request.at(5)), request.at(6)));
  }
  if (name == "scratch") {
    if (const void* memory = host->scratch(host, request.at(1), request.at(2))) answer = address_of(memory);
  }
  if (name == "overlap") report_overlap(host, request.at(1), request.at(2), request.at(3));
  if (name == "health") report_health(host, request.at(1).get<Health>());
  if (name == "launched") host->launched(host, request.at(1));
  if (name == "message") host->message(host, c_string(request.at(1)));
  if (name == "note") host->note(host, c_string(request.at(1)));
  return answer.is_null() ? nullptr : (bridge.answer = text_of(answer)).c_str();
}

}  // namespace
}  // namespace conform

int conform_json_serve(int (*open)(), int (*run)(const char* call)) {
  using conform::bridge;
  bridge.open = open;
  bridge.run = run;
  return conform_worker_serve([](const ConformSetup* setup, ConformBackend* backend) {
    bridge.setup = setup;
    bridge.backend = backend;
    const int status = bridge.open();
    bridge.setup = nullptr;
    return static_cast<ConformStatus>(status);
  });
}

const char* conform_json_request(const char* request) {
  using conform::bridge;
  const auto words = conform::Json::parse(request);
  const std::string_view name = conform::c_string(words.at(0));
  if (bridge.setup != nullptr) return conform::ask_setup(bridge.setup, name, words.at(1));
  return bridge.host != nullptr ? conform::ask_host(bridge.host, name, words) : nullptr;
}
