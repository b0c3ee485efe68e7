// The results of one backend for one operator, against which its failures are set.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "reports/triggers/trigger.h"

namespace conform::triggers {

// Failures are indices into Run::results, each of them among those given here. There must be one.
class Peers {
 public:
  // Precondition: the indices rise.
  Peers(const Run& run, std::vector<size_t> indices);

  [[nodiscard]] std::optional<Trigger> trigger_of(std::span<const size_t> failures,
                                                  Proof proof = Proof::usual) const;
  [[nodiscard]] std::optional<Trigger> trigger_of_most(std::span<const size_t> failures) const;
  [[nodiscard]] double bits_to_tell(std::span<const size_t> failures) const;
  // Those that could have failed as these did: no refusal is evidence about a valid call, nor an empty
  // output about a full one. It leaves out any that meet the trigger, in which the fault just does not show.
  [[nodiscard]] std::vector<const Result*> passes_like(std::span<const size_t> failures,
                                                       const std::optional<Trigger>& trigger) const;
  [[nodiscard]] bool meets(size_t failure, const Trigger& trigger) const;

 private:
  [[nodiscard]] size_t row_of(size_t index) const;
  [[nodiscard]] Rows rows_of(std::span<const size_t> indices) const;
  [[nodiscard]] Rows passes_beside(const Rows& failures) const;

  std::vector<size_t> indices_;
  TraitTable table_;
  Rows passes_;
  Rows invalid_;
  Rows idle_;  // Valid, with no element to compare.
  mutable std::map<std::pair<Rows, Proof>, std::optional<Trigger>> found_;  // Joining asks many times.
};

}  // namespace conform::triggers
