// One pass of the reference, with each block compared to that output of every call.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "harness/judge/judge.h"
#include "harness/judge/output_judge.h"
#include "harness/judge/sharpness.h"

namespace conform {

class ReferencePass : public OutputSink {
 public:
  explicit ReferencePass(const Problem& problem);

  // Precondition: the tensors have the shapes and dtypes that the reference infers.
  void add_call(std::span<const TensorView> tensors, std::optional<Poison> poison);
  // Saying where a bound was lost takes further passes, which `is_wordless` saves.
  Assessment run(std::span<const TensorView> returned, bool is_wordless = false);
  // After `run`. Calls are numbered as they were added.
  [[nodiscard]] Judgement judgement_of(size_t call) const;

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override;
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override;
  void rows(size_t output, const OutputRows& where, std::span<const double> values,
            std::span<const double> bounds) override;
  void allow(size_t output, const WholeTensorTests& tests) override;

 private:
  template <class Action>
  void to_each(size_t output, const Action& action);

  const Problem& problem_;
  std::vector<std::deque<OutputJudge>> judges_;  // By output, then by call.
  std::vector<Tolerance> tolerances_;            // These two by output.
  std::deque<Sharpness> sharpness_;
  Judgement common_;  // What is the same for every call.
  std::mutex mutex_;
  double thread_seconds_ = 0;
  std::set<std::thread::id> threads_;
};

}  // namespace conform
