#include "references/formula/builtins.h"

#include <algorithm>

#include "references/primitives/moves.h"
#include "references/tensor/suggest.h"

namespace conform::formula {

size_t Call::axis() const { return resolve_axis((*this)["axis"].integer(), x()->rank()); }

primitive::Axes Call::axes() const {
  const Value& given = (*this)["axis"];
  if (given.is_none()) return primitive::all_axes(x());
  primitive::Axes axes;
  for (const int64_t axis : given.integers()) axes.push_back(resolve_axis(axis, x()->rank()));
  std::ranges::sort(axes);
  require(std::ranges::adjacent_find(axes) == axes.end(), "the axes {} name one twice", given.show());
  return axes;
}

Call Call::flattened() const {
  Call call = *this;
  if (!call["axis"].is_none()) return call;
  call.arguments["x"] = primitive::reshape(x(), {x()->count()});
  call.arguments["axis"] = int64_t{0};
  return call;
}

Value Call::run() const { return builtin->run(*this); }

Builtin::Builtin(std::string signature, std::function<Value(const Call&)> run)
    : signature(std::move(signature)), run(std::move(run)) {
  const Expression call = parse_expression({this->signature, "", [](size_t /*offset*/) { return Place(); }});
  const auto first_default = call.parts.end() - std::ssize(call.keywords);
  name = call.parts.front().text;
  for (auto part = call.parts.begin() + 1; part != first_default; ++part) parameters.push_back(part->text);
  parameters.insert(parameters.end(), call.keywords.begin(), call.keywords.end());
  defaults.assign(first_default, call.parts.end());
}

const std::vector<BuiltinTopic>& builtin_topics() {
  static const std::vector<BuiltinTopic> kTopics = {{"Element by element", elementwise_builtins()},
                                                    {"Along axes", reducing_builtins()},
                                                    {"Products, convolution and pooling", product_builtins()},
                                                    {"Moving elements", moving_builtins()},
                                                    {"Constants and shapes", constant_builtins()}};
  return kTopics;
}

const Builtin& builtin_named(std::string_view name) {
  static const std::map<std::string_view, const Builtin*> kByName = [] {
    std::map<std::string_view, const Builtin*> by_name;
    for (const BuiltinTopic& topic : builtin_topics()) {
      for (const Builtin& builtin : topic.builtins) by_name[builtin.name] = &builtin;
    }
    return by_name;
  }();
  if (const auto found = kByName.find(name); found != kByName.end()) return *found->second;
  std::vector<std::string_view> names;
  names.reserve(kByName.size());
  for (const auto& [known, builtin] : kByName) names.push_back(known);
  throw OutsideContract(unknown_name("function", name, names));
}

}  // namespace conform::formula
