// Chooses each batch of a campaign by what the earlier ones have covered.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "harness/search/fuzz/generate.h"
#include "harness/suite/vary/mixer.h"
#include "reports/results.h"

namespace conform {

// Every second problem of an operator is a variation of one of its typical calls, and the others are the
// generator's own.
class Steering {
 public:
  // `stock` is the folder of the stock operators' typical calls. The generator must outlive it. Throws
  // InputError.
  Steering(const ProblemGenerator& generator, const std::string& stock);

  // They depend on the results so far, but not on the order in which those came. Throws Interrupted.
  std::vector<Case> draw(int64_t first, int64_t count);
  void observe(int64_t index, const Result& result);

 private:
  struct Drawn {
    size_t call;
    Variation variation;
  };

  struct Subject {
    std::deque<TypicalCall> calls;
    std::deque<Mixer> mixers;        // One for each call.
    std::map<int64_t, Drawn> drawn;  // By index.
    // Those that passed, by the backend's note on what it ran.
    std::map<std::string, std::set<int64_t>> by_note;
  };

  void add(std::string_view op, TypicalCall call);
  Case draw_one(int64_t index);
  static std::optional<Mixer::Mixed> mix(Subject& subject, Sampler& rng, size_t& call);

  const ProblemGenerator& generator_;
  std::map<std::string, Subject, std::less<>> subjects_;
};

}  // namespace conform
