#include "harness/backends/offline/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "harness/formats/array_file.h"
#include "harness/suite/additions.h"
#include "harness/suite/in_place.h"
#include "harness/suite/own_operators.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"

namespace conform {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "conform-export";
constexpr int kFormatVersion = 1;
constexpr int64_t kLargestManifest = int64_t{1} << 30;

// Exporting again gives the same manifest, so this text never changes.
constexpr std::array kInstructions = {
    "Paths are relative to this file. `conform ops` prints each operator's signature.",
    "An input's `file` holds its elements in logical row-major order. To test addressing, place them in "
    "memory by `offset` and `strides`, in elements. A tiled input has no strides, and its `buffer` holds it "
    "packed.",
    "Run the `nodes` in order. A node's `inputs` name values, and null is an input or attribute left out.",
    "Infer each output's shape and dtype, and save it as its `file`. Where an output has a `buffer`, save "
    "that flat buffer in place of the logical array.",
    "bf16 is '<V2': two bytes, the upper half of a float32. An output may also be those bits as uint16.",
    "Problems are not validated. For one that has no meaning, write the reason to `answers.invalid` in place "
    "of outputs. Likewise `answers.unsupported` for one that you do not take, and `answers.failed` for an "
    "error.",
    "Judge the answers with `conform run`, giving it the export's paths, selection and seed, and --backend "
    "files:DIR.",
};

// Only in an export that needs them.
constexpr std::array kSafetensorsInstructions = {
    "A .safetensors file holds one tensor. Any output may be saved in either format: change its file's "
    "extension.",
    "In .npy, a float of under 16 bits is its bits as uint8. 4-bit elements are two to a byte, the even one "
    "in "
    "the low half: uint8 with the last axis halved, or F4 in safetensors.",
};

Json describe_input(const Task& task, size_t index, const ExportedCase& files) {
  const TensorDesc& desc = task.inputs[index].desc();
  const bool tiled = is_tiled(desc.layout);
  return {{"name", task.graph.value_names[index]},
          {"file", files.input(index, desc.dtype).string()},
          {"dtype", name_of(desc.dtype)},
          {"shape", desc.shape},
          {"offset", task.inputs[index].offset()},
          {"strides", tiled ? Json() : Json(desc.strides)},
          {"layout", name_of(desc.layout)},
          {"ld", desc.ld},
          {"buffer", tiled ? Json(files.input_buffer(index, desc.dtype).string()) : Json()}};
}

Json describe_attribute(const AttrValue& value) {
  return std::visit(
      []<class Value>(const Value& held) {
        if constexpr (std::is_same_v<Value, std::monostate>) {
          return Json();
        } else {
          return Json(held);
        }
      },
      value);
}

Json describe_node(const Graph& graph, const Node& node) {
  Json inputs = Json::object();
  if (node.op->takes_list()) inputs[std::string(node.op->input_name(0))] = Json::array();
  for (const size_t i : shown_inputs(node)) {
    const std::optional<ValueId> value = node.inputs[i];
    Json& slot = inputs[std::string(node.op->input_name(i))];
    Json& entry = node.op->takes_list() ? slot.emplace_back() : slot;
    if (value) entry = graph.value_names[*value];
  }
  Json attrs = Json::object();
  for (const AttrSpec* attr : shown_attrs(node))
    attrs[attr->name] = describe_attribute(node.attrs.at(attr->name));
  Json outputs = Json::array();
  for (const ValueId output : node.outputs) outputs.push_back(graph.value_names[output]);
  return {
      {"name", node.name}, {"op", node.op->name}, {"inputs", inputs}, {"attrs", attrs}, {"outputs", outputs}};
}

Json describe_output(const Task& task, size_t index, const ExportedCase& files) {
  const ValueId value = task.graph.outputs[index];
  Json buffer;
  if (is_written_as_buffer(task.inference, value)) {
    const TensorDesc& desc = task.inference.values[value].desc;
    buffer = {{"layout", name_of(desc.layout)}, {"ld", desc.ld}, {"length", storage_count(desc)}};
  }
  return {
      {"name", task.graph.value_names[value]}, {"file", files.output(index).string()}, {"buffer", buffer}};
}

}  // namespace

std::filesystem::path manifest_path(const std::filesystem::path& directory) {
  return directory / "manifest.json";
}

std::string manifest_entry(const Task& task, const ExportedCase& files) {
  Json entry = {{"id", task.origin.id},
                {"op", task.is_graph ? "graph" : task.graph.nodes[0].op->name},
                {"folder", files.folder.string()},
                {"stamp", files.stamp},
                {"inputs", Json::array()}};
  for (size_t i = 0; i < task.inputs.size(); ++i) entry["inputs"].push_back(describe_input(task, i, files));
  for (const Node& node : task.graph.nodes) entry["nodes"].push_back(describe_node(task.graph, node));
  for (size_t i = 0; i < task.graph.outputs.size(); ++i)
    entry["outputs"].push_back(describe_output(task, i, files));
  for (const auto& [output, input] : in_place_outputs(task.graph, task.inference))
    entry["outputs"][output]["in_place"] = task.graph.value_names[input];
  for (const Operator* op : own_operators_in(task.graph)) entry["definitions"][op->name] = op->definition;
  for (const auto& [word, reply] : kRepliesInFiles)
    entry["answers"][std::string(word)] = files.in_place_of_outputs(word).string();
  return entry.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A line per case, so that it can be searched and compared.
std::string render_manifest(uint64_t seed, const std::vector<std::string>& entries, bool has_safetensors) {
  Json instructions = kInstructions;
  for (const char* line : kSafetensorsInstructions) {
    if (has_safetensors) instructions.push_back(line);
  }
  return fmt::format(
      "{{\n\"format\": \"{}\",\n\"version\": {},\n\"conform\": \"{}\",\n\"seed\": {},\n\"instructions\": "
      "{},\n"
      "\"cases\": [\n{}\n]\n}}\n",
      kFormat, kFormatVersion, CONFORM_VERSION, seed, instructions.dump(2), fmt::join(entries, ",\n"));
}

Manifest read_manifest(const std::filesystem::path& directory) {
  const std::string path = manifest_path(directory).string();
  try {
    const Json json = Json::parse(read_file(path, kLargestManifest));
    if (json.at("format") != kFormat || json.at("version") != kFormatVersion)
      throw InputError(
          fmt::format("{}: it is not the manifest of an export of version {}", path, kFormatVersion));
    Manifest manifest{json.at("seed").get<uint64_t>()};
    const Json::json_pointer first_output("/outputs/0/file");
    for (const Json& entry : json.at("cases")) {
      manifest.stamps[entry.at("folder").get<std::string>()] = entry.at("stamp").get<std::string>();
      manifest.is_all_safetensors = entry.value(first_output, "").ends_with(kSafetensorsExtension);
    }
    return manifest;
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: it is not the manifest of an export: {}", path, error.what()));
  }
}

}  // namespace conform
