#include "reports/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "reports/failure_groups.h"
#include "reports/json_fields.h"
#include "reports/tally.h"
#include "reports/wording.h"

namespace conform {
namespace {

using Json = nlohmann::ordered_json;
using json_fields::Key;

class Encoder {
 public:
  template <class Value>
  void operator()(const char* key, const Value& value, Key presence = Key::if_set) {
    if (presence != Key::if_set || is_set(value)) object_[key] = encode(value);
  }

  template <class Value>
  static Json encode(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      return name_of(value);
    } else if constexpr (std::is_constructible_v<Json, Value>) {
      return value;
    } else {
      Encoder encoder;
      json_fields::fields(value, encoder);
      return std::move(encoder.object_);
    }
  }

  template <class Item>
  static Json encode(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(encode(item));
    return list;
  }

  template <class Value>
  static Json encode(const std::optional<Value>& value) {
    return value ? encode(*value) : Json();
  }

  static Json encode(double value) {
    if (std::isnan(value)) return "nan";
    if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
    return value;
  }

  static Json encode(json_fields::Duration<const double> time) {
    return encode(std::round(time.seconds * 1e6) / 1e6);
  }

  static Json encode(const CaseTrait& trait) { return trait.text(); }

  static Json encode(const ErrorMap& map) { return encode_error_map(map); }

 private:
  template <class Value>
  static bool is_set(const Value& value) {
    if constexpr (requires { value.empty(); }) {
      return !value.empty();
    } else if constexpr (requires { static_cast<bool>(value); }) {
      return static_cast<bool>(value);
    } else {
      return true;
    }
  }

  Json object_ = Json::object();
};

Json encode_group(const FailureGroup& group) {
  Json object = {{"backend", group.backend}, {"op", group.op}};
  if (group.kind) object["kind"] = name_of(*group.kind);
  object["known"] = group.known;
  if (group.convention) object["convention"] = true;
  object["title"] = group.title;
  if (!group.in_common.empty()) object["in_common"] = group.in_common;
  if (!group.undecided.empty()) object["undecided"] = group.undecided;
  if (!group.other_symptoms.empty()) object["other_symptoms"] = group.other_symptoms;
  if (!group.near_passes.empty()) object["near_passes"] = group.near_passes;
  object["results"] = group.results;
  return object;
}

std::string on_one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string render_json(const Run& run) {
  Json head = {{"version", json_fields::kFormatVersion},
               {"verdict", {{"holds", run.verdict.passed}, {"reasons", run.verdict.reasons}}}};
  const Tally tally = tally_of(run);
  for (const Status status : kShownStatuses) head["summary"][std::string(name_of(status))] = tally[status];
  head.update(Encoder::encode(run));
  for (const FailureGroup& group : group_failures(run)) head["groups"].push_back(encode_group(group));
  for (const FailureGroup& group : group_inconclusive(run))
    head["inconclusive_groups"].push_back(encode_group(group));

  std::string text = on_one_line(head);
  text.pop_back();
  text += ",\"results\":[";
  const char* separator = "\n";
  for (const Result& result : run.results) {
    text += separator;
    text += render_result_line(result);
    separator = ",\n";
  }
  text += "\n]}\n";
  return text;
}

std::string render_run_line(const Run& run) {
  Json head = {{"version", json_fields::kFormatVersion}};
  head.update(Encoder::encode(run));
  return on_one_line(head);
}

std::string render_result_line(const Result& result) {
  Json object = Encoder::encode(result);
  if (result.sharpness) object["sharpness_text"] = sharpness_text(*result.sharpness);
  return on_one_line(object);
}

}  // namespace conform
