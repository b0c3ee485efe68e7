#include "harness/formats/yaml_emit.h"

#include <yaml-cpp/emitter.h>

namespace conform {
namespace {

void emit_node(YAML::Emitter& out, const YamlNode& node, int block_levels) {
  const auto style = block_levels > 0 ? YAML::Block : YAML::Flow;
  switch (node.kind) {
    case YamlNode::Kind::null:
      out << YAML::Null;
      break;
    case YamlNode::Kind::scalar:
      // A block cannot start with a space, and loses the line breaks that end it.
      if (block_levels >= 0 && node.text.find('\n') != std::string::npos && node.text.front() > ' ' &&
          node.text.back() > ' ')
        out << YAML::Literal;
      out << node.text;
      break;
    case YamlNode::Kind::list:
      out << style << YAML::BeginSeq;
      for (const YamlPointer& item : node.items) emit_node(out, *item, block_levels - 1);
      out << YAML::EndSeq;
      break;
    case YamlNode::Kind::map:
      out << style << YAML::BeginMap;
      for (size_t i = 0; i < node.keys.size(); ++i) {
        out << YAML::Key << node.keys[i]->text << YAML::Value;
        emit_node(out, *node.items[i], block_levels - 1);
      }
      out << YAML::EndMap;
  }
}

}  // namespace

std::string to_yaml(const YamlNode& node, int block_levels) {
  YAML::Emitter out;
  emit_node(out, node, block_levels);
  return out.c_str();
}

}  // namespace conform
