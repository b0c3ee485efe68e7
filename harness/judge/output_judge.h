// Compares one output of a kernel with the reference, block by block.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/judge/error_mapper.h"
#include "harness/judge/tolerance.h"
#include "harness/judge/whole_tensor.h"
#include "harness/memory/allocation.h"
#include "references/tensor/tensor.h"
#include "reports/results.h"

namespace conform {

struct OutputRule {
  Tolerance tolerance;
  bool loosens_bits = false;  // The tolerance also applies where data is only moved.
  bool keeps_nan_payloads = true;
};

// The blocks may come from several threads, and the result does not depend on their order.
class OutputJudge {
 public:
  // An element that holds `poison` counts as unwritten, unless that is its right value.
  OutputJudge(std::string name, const TensorView& got, const OutputRule& rule, std::optional<Poison> poison);

  void allow(const WholeTensorTests& tests);
  void bits(int64_t first, int64_t count, const std::byte* expected);
  void values(int64_t first, std::span<const double> exact, std::span<const double> bounds) {
    rows({first, std::ssize(exact), 0}, exact, bounds);
  }
  void rows(const OutputRows& where, std::span<const double> exact, std::span<const double> bounds);

  // To that of the call's earlier outputs. Throws std::logic_error unless the reference covered every
  // element.
  void add_to(Judgement& judgement) const;

 private:
  struct Wrong {
    int64_t position;
    double ratio;
    double distance;
    WrongElement element;
  };

  struct Tally {
    void add_wrong(Wrong wrong);
    void merge(const Tally& other);

    int64_t seen = 0;
    int64_t wrong = 0;
    int64_t unwritten = 0;
    int64_t unbounded = 0;
    int64_t other_nans = 0;  // They pass, with another sign or payload.
    bool has_bounds = false;
    double ratio = 0;
    std::vector<Wrong> worst;
  };

  [[nodiscard]] bool is_poison(const std::byte* element) const;
  void judge_each(int64_t first, const double* got, std::span<const double> exact, const double* bounds,
                  Tally& tally);
  void commit(const Tally& tally);
  [[nodiscard]] bool has_unwritten() const;
  [[nodiscard]] Discrepancy discrepancy() const;
  [[nodiscard]] std::string describe_wrong() const;

  std::string name_;
  TensorReader got_;
  DType dtype_;
  OutputRule rule_;
  std::optional<Poison> poison_;
  std::optional<WholeTensorJudge> whole_;
  ErrorMapper mapper_;
  std::mutex mutex_;
  Tally total_;
};

}  // namespace conform
