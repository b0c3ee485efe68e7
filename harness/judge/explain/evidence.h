// Weighs the evidence for a likely mistake.
#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "harness/judge/explain/hypotheses.h"

namespace conform {

// A mistake with weak support is named only along with every other that fits.
enum class Support : uint8_t { none, weak, enough };

// The sum over keys of the most bits that each was given.
class BitCount {
 public:
  void add(double key, double bits) {
    double& most = by_key_[key];
    total_ += std::max(bits - most, 0.0);
    most = std::max(most, bits);
  }
  [[nodiscard]] double total() const { return total_; }

 private:
  std::map<double, double> by_key_;
  double total_ = 0;
};

// How unlikely it is that a mistake gives the wrong elements by chance. Elements with one value count once,
// and so do those that the mistake scales by one factor.
class Evidence {
 public:
  // A mistake that is judged only where the output is wrong earns nothing for saying where that is.
  explicit Evidence(bool counts_places) : counts_places_(counts_places) {}

  void add(const ComparedOutput& output, size_t position, const Judged& predicted);

  [[nodiscard]] bool is_enough() const;
  // Too little to name one of many mistakes, but unlikely for one of a few.
  [[nodiscard]] bool is_notable() const;
  [[nodiscard]] bool predicts_any() const { return predicted_ > 0; }
  [[nodiscard]] Support support_for(const Mistake& mistake, bool trusts_rare) const;

 private:
  bool counts_places_;
  BitCount by_value_;
  BitCount by_factor_;
  int64_t predicted_ = 0;
  int64_t untelling_ = 0;
  // Their ratio is the least-squares share by which the errors exceed those that the mistake gives.
  double residuals_ = 0;
  double squares_ = 0;
};

// The elements that a mistake must give.
struct Scope {
  bool only_wrong = false;
  std::optional<size_t> output;  // Nothing for all.
};

struct Weighed {
  std::optional<Evidence> evidence;  // Nothing if some element is not what the mistake gives.
  bool may_fit_wrong = false;        // Only right elements were seen to differ.
};

// Throws OutOfTime or Interrupted.
Weighed weigh(const Hypothesis& hypothesis, const Problem& problem, const Comparison& comparison,
              const Deadline& deadline, Scope scope = {});

}  // namespace conform
