#include "harness/suite/vary/read_vary.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include <fmt/format.h>

#include "harness/formats/yaml_scalars.h"
#include "harness/formats/yaml_source.h"
#include "harness/suite/read_case.h"
#include "harness/system/errors.h"
#include "references/formula/formula.h"

namespace conform {
namespace {

constexpr size_t kMostPoints = 32;
constexpr size_t kMostSizes = 16;
constexpr size_t kMostOptionValues = 256;
constexpr int64_t kLargestTypical = 1 << 20;

// Reads the entry with `$name` bound to a variation's sizes and options.
class EntryReader {
 public:
  EntryReader(YamlPointer entry, Matrix matrix, std::shared_ptr<const OwnOperators> operators,
              TensorFiles files)
      : entry_(std::move(entry)),
        matrix_(std::move(matrix)),
        operators_(std::move(operators)),
        files_(std::move(files)) {}

  void add_sizes(const Field& sizes, TypicalCall& call) {
    if (sizes.entries().size() > kMostSizes)
      sizes.fail(fmt::format("this is past the limit of {} sizes", kMostSizes));
    for (const auto& [name, value] : sizes.entries()) {
      if (!is_name(name.text()))
        name.fail(fmt::format("'{}' cannot name a size: use letters, digits and _", name.text()));
      if (!parse_integer(value.text())) {
        sizes_.push_back({name, parse_expression(source_text(value))});
        continue;
      }
      if (value.integer() < 1 || value.integer() > kLargestTypical)
        value.fail(fmt::format("a typical size is from 1 to {}", kLargestTypical));
      sizes_.push_back({name});
      call.sizes.push_back({name.text(), value.integer()});
    }
  }

  void add_options(const Field& options, TypicalCall& call) {
    size_t count = 0;
    for (const auto& [name, values] : options.entries()) {
      if (values.items().size() < 2)
        values.fail("an option lists its typical value, and then one or more others");
      if ((count += values.items().size()) > kMostOptionValues)
        values.fail(fmt::format("the options are past the limit of {} values", kMostOptionValues));
      options_.emplace_back(name.text(), &values.node());
      call.options.emplace_back(values.items().size());
    }
  }

  // `visit` gets the bindings once the case is read.
  template <class Visit>
  Case read(const Variation& variation, const Visit& visit) {
    std::deque<YamlNode> numbers;
    Bindings bindings = matrix_.bindings_at(variation.point);
    for (size_t i = 0; i < options_.size(); ++i) {
      const auto& [name, values] = options_[i];
      Bindings own;
      bind_axis(name, *values->items[variation.options[i]], own);
      // What a value leaves out is as in the typical one.
      Bindings usual;
      bind_axis(name, *values->items[0], usual);
      own.values.merge(usual.values);
      own.values.emplace(name, values->items[variation.options[i]].get());
      for (const auto& [key, value] : own.values) bind_once(key, *value, bindings);
    }
    bind_sizes(variation.sizes, numbers, bindings);
    const std::lock_guard lock(mutex_);
    Case problem = read_point(*entry_, bindings, operators_, files_);
    visit(bindings);
    return problem;
  }

  // Each point and value gets its part of an id, as it is spelt once it has been read.
  void label(TypicalCall& call) {
    for (size_t point = 0; point < matrix_.size(); ++point) {
      read(call.typical(point), [&](Bindings& bindings) {
        const std::string suffix = matrix_.id_suffix(point, bindings);
        call.points.push_back(suffix.substr(suffix.empty() ? 0 : 1));
      });
    }
    for (size_t option = 0; option < options_.size(); ++option) {
      for (size_t value = 1; value < call.options[option].size(); ++value) label(option, value, call);
    }
  }

 private:
  struct Size {
    Field name;
    std::optional<Expression> computed;
  };

  // It need be valid at only one point.
  void label(size_t option, size_t value, TypicalCall& call) {
    const auto& [name, values] = options_[option];
    for (Variation variation = call.typical();; ++variation.point) {
      variation.options[option] = value;
      try {
        read(variation, [&, &name = name, &values = values](Bindings& bindings) {
          call.options[option][value] = id_part(name, *values->items[value], bindings);
        });
        return;
      } catch (const InputError& error) {
        if (variation.point + 1 == matrix_.size())
          throw InputError(fmt::format("{} (with value {} of the option {})", error.what(), value + 1, name));
      }
    }
  }

  void bind_sizes(const Shape& free, std::deque<YamlNode>& numbers, Bindings& bindings) const {
    Attributes names;
    for (const auto& [name, node] : bindings.values) {
      if (const auto number = parse_integer(node->text)) names.values[name] = *number;
    }
    auto next = free.begin();
    for (const auto& [name, computed] : sizes_) {
      const int64_t size = computed ? evaluate_size(name, *computed, names) : *next++;
      names.values[name.text()] = size;
      numbers.push_back({YamlNode::Kind::scalar, name.location(), std::to_string(size)});
      bind_once(name.text(), numbers.back(), bindings);
    }
  }

  static int64_t evaluate_size(const Field& name, const Expression& computed, const Attributes& names) {
    AttrValue value;
    try {
      value = evaluate_constant({.file = *name.location().file}, computed, names);
    } catch (const FormulaError& error) {
      throw InputError(error.what());
    } catch (const std::runtime_error& error) {
      name.fail(error.what());
    }
    if (!std::holds_alternative<int64_t>(value))
      name.fail(fmt::format("the size {} is {}, not a whole number", name.text(), to_string(value)));
    return std::get<int64_t>(value);
  }

  YamlPointer entry_;
  Matrix matrix_;
  std::shared_ptr<const OwnOperators> operators_;
  std::mutex mutex_;  // For `files_`.
  TensorFiles files_;
  std::vector<Size> sizes_;
  std::vector<std::pair<std::string, const YamlNode*>> options_;
};

std::vector<Field> listed(const Field& vary, std::string_view key) {
  const std::optional<Field> list = vary.find(key);
  return list ? list->one_or_more() : std::vector<Field>();
}

void read_masked(const Field& entry, TypicalCall& call) {
  std::vector<std::string_view> inputs;
  for (const auto& [name, tensor] : entry.at("inputs").entries()) inputs.emplace_back(name.text());
  for (const Field& name : listed(entry.at("vary"), "masked"))
    call.masked.emplace_back(inputs[name.one_of("input", inputs)]);
}

}  // namespace

TypicalCall read_typical_call(const YamlPointer& entry, const Matrix& matrix,
                              const std::shared_ptr<const OwnOperators>& operators,
                              const TensorFiles& files) {
  const Field plain(*entry, nullptr, "the case");
  const Field vary = plain.at("vary");
  vary.allow_keys({"sizes", "options", "masked", "skip"});
  for (const char* key : {"expect", "stream"}) {
    if (const auto other = plain.find(key))
      other->fail(fmt::format("'{}' and 'vary' cannot go together", key));
  }
  if (matrix.size() > kMostPoints)
    vary.fail(
        fmt::format("a case with `vary` is past the limit of {} combinations in its matrix", kMostPoints));
  TypicalCall call{.name = plain.at("name").text()};
  const auto reader = std::make_shared<EntryReader>(entry, matrix, operators, files);
  try {
    if (const auto sizes = vary.find("sizes")) reader->add_sizes(*sizes, call);
    if (const auto options = vary.find("options")) reader->add_options(*options, call);
    reader->label(call);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{} (in case {})", error.what(), call.name));
  }
  if (vary.find("masked")) read_masked(plain, call);
  for (const Field& globs : listed(vary, "skip")) call.skipped.push_back(split_at_commas(globs.text()));
  call.make = [reader](const Variation& variation) {
    return reader->read(variation, [](Bindings& /*read*/) {});
  };
  return call;
}

}  // namespace conform
