// A call that meets every condition of a fast path, and the calls that differ from it in a few things.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

inline constexpr std::string_view kVariedTag = "varied";

// Whether a rule made it from a typical call.
bool is_variation(const Case& problem);

// A change to a call's tensors or graph, once it has its sizes and options.
struct Oddity {
  enum class Kind : uint8_t { dtype, view, values, storage, graph, far_offsets };

  Kind kind;
  std::string input;  // Or "all".
  std::string label;
  std::function<bool(Case&)> apply;  // False if it would change nothing, or cannot be done.
};

struct Variation {
  size_t point = 0;  // These three index TypicalCall's lists.
  Shape sizes;
  std::vector<size_t> options;
  std::vector<Oddity> oddities;
  std::shared_ptr<const Variation> after;  // It has this one's point, or else nothing else changed.
};

struct TypicalCall {
  struct Size {
    std::string name;
    int64_t typical;
  };

  std::string name;
  std::vector<std::string> points;  // Each is typical. As parts of an id: "dtype=f16", or empty.
  std::vector<Size> sizes;
  std::vector<std::vector<std::string>> options;  // Each value's part of an id. The first is typical.
  std::vector<std::string> masked;                // The inputs that may hold minus infinity.
  // A variation is left out if each glob of one list matches a part of its id.
  std::vector<std::vector<std::string>> skipped;
  // The valid call at a point, sizes and options, with no id. Throws InputError if there is none.
  std::function<Case(const Variation&)> make;

  [[nodiscard]] Variation typical(size_t point = 0) const;
  // How it differs from its point's typical call, as parts of an id.
  [[nodiscard]] std::vector<std::string> changes_of(const Variation& variation) const;
  [[nodiscard]] std::optional<Case> try_make(const Variation& variation) const;
  // With its oddities, earlier call and id. Nothing if it is invalid or skipped. `made` saves a `make`.
  [[nodiscard]] std::optional<Case> case_of(const Variation& variation, const Case* made = nullptr) const;
};

// A glob list for TypicalCall::skipped, or the parts of an id.
std::vector<std::string> split_at_commas(const std::string& text);

}  // namespace conform
