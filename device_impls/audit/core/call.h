// One call of an operator, and what the plugin remembers around it.
#pragma once

#include <functional>
#include <string>

#include "conform/backend.h"
#include "device_impls/audit/core/tensor.h"

namespace conform::audit {

// Everything since a variant was selected.
struct Session {
  std::string variant = "plain";
  int64_t calls = 0;               // The current one included.
  std::vector<Tensor> cache_keys;  // For the faults that keep what they should not.
  std::vector<Tensor> cache_values;
  std::vector<std::string> reached;  // The variants whose condition held during this call.

  // Records that a variant's condition holds, and says whether it is the selected one.
  bool reach(std::string_view name);
};

// A problem that a faulty validation let through. Whatever was computed for it, the verdict is the same.
struct Accepted {};
// The answer *unsupported*.
struct Unsupported {
  const char* reason;
};

struct Call {
  const ConformNode& node;
  std::vector<std::optional<Tensor>> inputs;
  Session& session;
  std::function<Tensor(size_t index, const Tensor& description)> allocate;
  bool skipped_a_check = false;

  [[nodiscard]] std::string_view op() const { return node.op; }
  [[nodiscard]] const Tensor& in_own_layout(size_t index) const;
  // With strides, so a copy if it is tiled.
  [[nodiscard]] Tensor input(size_t index) const;
  [[nodiscard]] std::optional<Tensor> optional_input(size_t index) const;

  [[nodiscard]] const ConformAttr& attr(const char* name) const { return *conform_attr(&node, name); }
  [[nodiscard]] bool has(const char* name) const { return attr(name).kind != CONFORM_ATTR_NONE; }
  [[nodiscard]] int64_t integer(const char* name) const { return attr(name).integer; }
  [[nodiscard]] std::string_view word(const char* name) const { return attr(name).string; }
  [[nodiscard]] Shape integers(const char* name) const;

  // Throws Invalid, unless the selected fault is OP/accepts_FLAW. For such a flaw the rest of the
  // validation must be safe to run.
  void reject_if(bool is_flawed, std::string_view flaw);
  // Counts from the end if it is negative. Its flaws are axis_too_high and axis_too_low.
  size_t axis(int64_t dim, size_t rank);
};

// What every operator's problem has.
struct Problem {
  std::vector<Tensor> outputs;  // They get their memory after the step `adjust`.
  int64_t multiplications = 0;
  Session* session = nullptr;

  [[nodiscard]] const Tensor& output() const { return outputs.front(); }
  [[nodiscard]] DType dtype() const { return output().dtype; }
};

// Allocates the problem's outputs, and says whether there is anything left to compute.
bool allocate_outputs(Call& call, Problem& problem);

}  // namespace conform::audit
