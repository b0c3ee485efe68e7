// Tests on an output's errors taken together, for faults that keep each element within its bound.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "references/primitives/sink.h"
#include "references/tensor/dtype.h"
#include "reports/results.h"

namespace conform {

// Safe to feed from several threads. It sums in fixed point, so that their order does not matter.
class WholeTensorJudge {
 public:
  WholeTensorJudge(const WholeTensorTests& tests, DType dtype);

  [[nodiscard]] bool tests_rms() const { return tests_.rms; }
  void add_rms(double sum, int64_t count);
  // Precondition: every element of the block passed, and is finite.
  void add_bias(int64_t first, const double* got, std::span<const double> exact);

  // Lists the tests that had enough data in `judgement.checks`. Says how one fails, or is empty.
  [[nodiscard]] std::string test(Judgement& judgement) const;

 private:
  struct Sum {
    std::atomic<int64_t> total = 0;
    std::atomic<int64_t> count = 0;
  };

  WholeTensorTests tests_;
  DType dtype_;
  Sum rms_;
  std::vector<Sum> groups_;  // The first few.
};

}  // namespace conform
