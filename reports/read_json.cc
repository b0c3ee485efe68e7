// Reads a results file back.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "reports/json.h"
#include "reports/json_fields.h"

namespace conform {
namespace {

using Json = nlohmann::ordered_json;
using Event = Json::parse_event_t;
using json_fields::Key;

constexpr int kDeepestNesting = 32;
// An ordered object finds a key by scanning, so filling a huge one takes quadratic time.
constexpr int kMostKeys = 4096;
// Tallies add these up.
constexpr int64_t kMostOutputs = std::numeric_limits<int32_t>::max();

// What is wrong with a value, and the keys and indices that lead to it.
struct Fault : std::runtime_error {
  explicit Fault(const std::string& what, std::string path = "")
      : std::runtime_error(what), path(std::move(path)) {}

  [[nodiscard]] Fault within(const std::string& step) const {
    return Fault(what(), step + (path.empty() || path.starts_with('[') ? "" : ".") + path);
  }
  [[nodiscard]] BadResults at(const std::string& place) const {
    return BadResults(fmt::format("{}: {}{}{}", place, path, path.empty() ? "" : ": ", what()));
  }

  std::string path;
};

void expect(bool holds, std::string_view wanted, const Json& json) {
  if (holds) return;
  const bool is_short = json.is_primitive() && json.dump().size() <= 40;
  throw Fault(fmt::format("expected {}, found {}", wanted,
                          is_short ? json.dump() : fmt::format("a JSON {}", json.type_name())));
}

class Decoder {
 public:
  explicit Decoder(const Json& object) : object_(object) { expect(object.is_object(), "an object", object); }

  template <class Value>
  void operator()(const char* key, Value&& value, Key presence = Key::if_set) const {
    const auto found = object_.find(key);
    if (found == object_.end() || found->is_null()) {
      if (presence == Key::required) throw Fault(fmt::format("the key '{}' is missing", key));
      return;
    }
    try {
      decode(*found, value);
    } catch (const Fault& fault) {
      throw fault.within(key);
    }
  }

  template <class Value>
  static void decode(const Json& json, Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(position_among(names_like(value), json));
    } else {
      const Decoder decoder(json);
      json_fields::fields(value, decoder);
    }
  }

  template <class Item>
  static void decode(const Json& json, std::vector<Item>& items) {
    expect(json.is_array(), "a list", json);
    for (const Json& item : json) {
      try {
        decode(item, items.emplace_back());
      } catch (const Fault& fault) {
        throw fault.within(fmt::format("[{}]", items.size() - 1));
      }
    }
  }

  template <class Value>
  static void decode(const Json& json, std::optional<Value>& value) {
    decode(json, value.emplace());
  }

  static void decode(const Json& json, std::map<std::string, std::string>& texts) {
    expect(json.is_object(), "an object", json);
    for (const auto& [key, value] : json.items()) decode(value, texts[key]);
  }

  static void decode(const Json& json, std::string& text) {
    expect(json.is_string(), "text", json);
    text = json.get_ref<const std::string&>();
  }

  // The file has each as its text(), which is how the first release wrote it.
  static void decode(const Json& json, CaseTrait& trait) {
    constexpr std::string_view kIs = " is ";
    decode(json, trait.subject);
    const size_t at = trait.subject.rfind(kIs, trait.subject.find('"'));  // A quoted value may have it too.
    if (at == std::string::npos || trait.subject.ends_with(kIs)) return;
    trait.value = trait.subject.substr(at + kIs.size());
    trait.subject.resize(at);
  }

  static void decode(const Json& json, bool& flag) {
    expect(json.is_boolean(), "true or false", json);
    flag = json.get<bool>();
  }

  static void decode(const Json& json, uint64_t& number) {
    expect(json.is_number_unsigned(), "a whole number that is not negative", json);
    number = json.get<uint64_t>();
  }

  // Every one is a count, a size or an index.
  static void decode(const Json& json, int64_t& number) {
    uint64_t wide = 0;
    decode(json, wide);
    expect(wide <= std::numeric_limits<int64_t>::max(), "a number below 2^63", json);
    number = static_cast<int64_t>(wide);
  }

  static void decode(const Json& json, double& number) {
    using Limits = std::numeric_limits<double>;
    if (json.is_number()) {
      number = json.get<double>();
      return;
    }
    expect(json == "nan" || json == "inf" || json == "-inf", "a number", json);
    number = json == "nan" ? Limits::quiet_NaN() : Limits::infinity();
    if (json == "-inf") number = -number;
  }

  static void decode(const Json& json, json_fields::Duration<double>& time) {
    expect(json.is_number(), "a number of seconds", json);
    time.seconds = json.get<double>();
  }

  static void decode(const Json& json, ErrorMap& map) {
    try {
      map = decode_error_map(json);
    } catch (const std::exception& error) {
      throw Fault(error.what());
    }
  }

 private:
  static size_t position_among(const std::vector<std::string_view>& names, const Json& json) {
    const auto found =
        json.is_string() ? std::ranges::find(names, json.get_ref<const std::string&>()) : names.end();
    if (found == names.end()) expect(false, fmt::format("one of {}", fmt::join(names, ", ")), json);
    return static_cast<size_t>(found - names.begin());
  }

  const Json& object_;
};

Result decode_result(const Json& json) {
  Result result;
  Decoder::decode(json, result);
  if (has_failed(result) && !result.kind) throw Fault("a failure needs a 'kind'");
  if (result.outputs_compared > kMostOutputs) throw Fault("this is too large", "outputs_compared");
  return result;
}

Run decode_run(const Json& json) {
  if (!json.is_object() || !json.contains("version"))
    throw Fault("this is not a results file: it has no 'version'");
  if (json["version"] != json_fields::kFormatVersion) {
    throw Fault(fmt::format("this conform reads results of version {}, and this file's is {}",
                            json_fields::kFormatVersion, json["version"].dump().substr(0, 40)));
  }
  Run run;
  Decoder::decode(json, run);
  if (run.shard && (run.shard->index < 1 || run.shard->index > run.shard->count))
    throw Fault("the index must be from 1 to the count", "shard");
  std::set<std::string_view> labels;
  for (const BackendInfo& backend : run.backends) {
    if (!labels.insert(backend.label).second)
      throw Fault(fmt::format("{} is listed twice", backend.label), "backends");
  }
  return run;
}

// Parses JSON, and knows how far it has come.
class Parser {
 public:
  // `keep` is nlohmann's callback: what it rejects is left out of the tree.
  using Keep = std::function<bool(int depth, Event event, Json& value)>;

  explicit Parser(std::string_view text) : text_(text), stream_(std::string(text)) {}

  // Throws Fault.
  Json parse(const Keep& keep) {
    if (text_.find_first_not_of(" \t\r\n") == std::string_view::npos) throw Fault("it is empty");
    try {
      Json json = Json::parse(stream_, [&](int depth, Event event, Json& value) {
        check_size(depth, event);
        return !keep || keep(depth, event, value);
      });
      // The library takes a zero byte for the end.
      if (text_.find('\0') != std::string_view::npos) throw Fault("this is not JSON: it has a zero byte");
      return json;
    } catch (const Json::exception& error) {
      const std::string what = error.what();
      if (what.find("unexpected end of input") != std::string::npos || offset() == text_.size())
        throw Fault("the JSON ends too early, so the file may have been cut short");
      const size_t dash = what.find(" - ");
      throw Fault("this is not JSON: " + what.substr(dash == std::string::npos ? 0 : dash + 3, 200));
    }
  }

  [[nodiscard]] size_t offset() const {
    return static_cast<size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  }

  // "line:column" of the last character before `offset`.
  [[nodiscard]] std::string place_of(size_t offset) const {
    const std::string_view before = text_.substr(0, std::max<size_t>(offset, 1) - 1);
    return fmt::format("{}:{}", std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'));
  }

 private:
  void check_size(int depth, Event event) {
    if (depth >= kDeepestNesting) throw Fault(fmt::format("this nests past {} levels", kDeepestNesting));
    if (event == Event::object_start) keys_.at(depth + 1) = 0;
    if (event == Event::key && ++keys_.at(depth) > kMostKeys)
      throw Fault(fmt::format("this object has more than {} keys", kMostKeys));
  }

  std::string_view text_;
  std::istringstream stream_;
  std::array<int, kDeepestNesting + 1> keys_{};  // Of the open objects, by depth.
};

// Decodes each result as the parser finishes it, so that the tree never holds more than one.
class ResultsReader {
 public:
  ResultsReader(std::string_view text, std::string file_name)
      : parser_(text), file_name_(std::move(file_name)) {}

  Run read() {
    Json json;
    try {
      json = parser_.parse([this](int depth, Event event, Json& value) { return keep(depth, event, value); });
    } catch (const Fault& fault) {
      throw fault.at(place_of(parser_.offset()));
    }
    Run run;
    try {
      run = decode_run(json);
      if (!json.contains("results") || !json["results"].is_array())
        throw Fault("it has no list of 'results'");
    } catch (const Fault& fault) {
      throw fault.at(file_name_);
    }
    // Only now, since a file of another version should be rejected for that.
    if (fault_) reject(results_.size(), *fault_);
    check_against(run);
    run.results = std::move(results_);
    return run;
  }

 private:
  bool keep(int depth, Event event, const Json& value) {
    if (depth == 1 && event == Event::key) {
      in_results_ = value == "results";
      if (in_results_ && std::exchange(has_results_, true)) throw Fault("the key 'results' is given twice");
    }
    if (depth != 2 || !in_results_ || event == Event::key) return true;
    const bool opens = event == Event::object_start || event == Event::array_start;
    if (opens || event == Event::value) offsets_.push_back(parser_.offset());
    if (opens) return true;
    try {
      if (!fault_) results_.push_back(decode_result(value));
    } catch (const Fault& fault) {
      fault_ = fault;
    }
    return false;
  }

  void check_against(const Run& run) const {
    std::map<std::string_view, std::set<std::string_view>> seen;
    for (const BackendInfo& backend : run.backends) seen.try_emplace(backend.label);
    for (size_t i = 0; i < results_.size(); ++i) {
      const Result& result = results_[i];
      const auto cases = seen.find(result.backend);
      if (cases == seen.end())
        reject(i, Fault(fmt::format("{} is not among the 'backends'", result.backend)));
      if (!cases->second.insert(result.case_id).second)
        reject(i, Fault(fmt::format("{} has a second result on {}", result.case_id, result.backend)));
    }
  }

  [[nodiscard]] std::string place_of(size_t offset) const {
    return file_name_ + ":" + parser_.place_of(offset);
  }

  [[noreturn]] void reject(size_t index, const Fault& fault) const {
    throw fault.within(fmt::format("results[{}]", index)).at(place_of(offsets_.at(index)));
  }

  Parser parser_;
  std::string file_name_;
  bool in_results_ = false;
  bool has_results_ = false;
  std::vector<Result> results_;
  std::vector<size_t> offsets_;  // Where each result starts.
  std::optional<Fault> fault_;   // Of the result after the last in results_.
};

template <class Value>
Value parse_line(std::string_view line, const std::string& place, Value (*decode)(const Json&)) {
  try {
    return decode(Parser(line).parse(nullptr));
  } catch (const Fault& fault) {
    throw fault.at(place);
  }
}

}  // namespace

Run parse_results(std::string_view text, const std::string& file_name) {
  return ResultsReader(text, file_name).read();
}

Run parse_run_line(std::string_view line, const std::string& place) {
  return parse_line(line, place, decode_run);
}

Result parse_result_line(std::string_view line, const std::string& place) {
  return parse_line(line, place, decode_result);
}

}  // namespace conform
