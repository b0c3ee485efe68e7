// The audit's plugin, which holds a plain implementation of each operator and variants of it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "harness/backends/backend.h"
#include "harness/backends/worker.h"

namespace conform {

enum class Role : uint8_t {
  correct,
  fault,
  repeated_fault,  // It shows only over several calls.
  huge_fault,      // It shows only in tensors that span gigabytes.
  zeros,           // Every output is zero.
  mutation,        // A mistake in a formula. The plugin has none of these, nor of the next.
  branch,          // Stands for the mistakes in a branch of a formula that no case takes.
};

struct Variant {
  std::string name;
  std::string op;
  Role role = Role::correct;
  std::string kind;
  std::vector<std::string> causes;  // The cause ids that rightly describe a fault.
  // Mistakes that give the very same output on some cases. Naming one is neither right nor wrong.
  std::vector<std::string> lookalikes;
  std::string about;
  std::string file;  // That defines the formula, for a mutation or a branch.

  [[nodiscard]] bool is_from_formula() const { return role == Role::mutation || role == Role::branch; }
  [[nodiscard]] bool is_fault() const { return role != Role::correct && role != Role::zeros; }
};

// The plugin has these two besides its catalogue, for every operator.
inline const Variant kPlainVariant = {
    .name = "plain", .kind = "honest", .about = "The implementation with no fault."};
inline const Variant kZerosVariant = {.name = "zeros", .role = Role::zeros};
// It is to mutations what the plain implementation is to the other faults.
inline const Variant kExactVariant = {
    .name = "exact", .kind = "honest", .about = "The formula's exact value, rounded once."};

// The text after --backend that runs one variant.
std::string backend_text(const Variant& variant);

// One worker, which plays any variant. Use it from the thread that made it.
class AuditPlugin {
 public:
  // Throws BackendUnavailable or Interrupted.
  explicit AuditPlugin(double timeout_seconds);

  // In order of name.
  std::vector<Variant> catalogue();
  // It must not outlive this or the variant.
  std::unique_ptr<Backend> backend(const Variant& variant);

 private:
  Worker worker_;
};

// Whether the plain implementation's note says that a variant would have acted otherwise.
bool is_reached(const Variant& variant, const std::string& plain_note);

}  // namespace conform
