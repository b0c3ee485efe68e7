// Seeded random problems.
#pragma once

#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/derive/choice.h"
#include "harness/suite/own_operators.h"
#include "references/operators/random_problem.h"

namespace conform {

class ProblemGenerator {
 public:
  // `ops` may name "graph". With none, it draws the files' subjects, or with no files, all stock operators
  // and graphs. Throws InputError.
  ProblemGenerator(const std::vector<std::string>& ops, uint64_t seed, bool conventions,
                   FileOperators own = load_operators({}), ToleranceTable tolerances = {});

  // Leaves out the stock operators that a backend must list, but for these.
  void keep_listed(const std::vector<std::string>& listed);

  // Those that it draws alone.
  [[nodiscard]] std::vector<const Operator*> operators() const;

  [[nodiscard]] bool draws(std::string_view op) const;

  struct Slot {
    std::string_view op;
    int64_t number;  // Among its operator's problems.
    std::string id;
  };
  [[nodiscard]] Slot slot(int64_t index) const;
  // Gives a valid problem from elsewhere the slot's name. False if it should not be run.
  [[nodiscard]] bool adopt(const Slot& slot, Case& problem) const;

  // The operators take turns. A problem is named "fuzz/OP/SEED-N", and the name, `conventions` and the
  // tolerances alone decide what it is, its inputs included. About one in ten is invalid. One that is
  // inconclusive is drawn again. Throws Interrupted.
  [[nodiscard]] Case problem(int64_t index) const;

 private:
  struct Source {
    std::string_view name;
    const Operator* op = nullptr;  // Null for graphs.
    const ProblemSource* written = nullptr;
    // Without `written`, problems follow from the definition, and start from these.
    std::shared_future<std::vector<Choice>> plain;
  };

  struct Turn {
    size_t source;
    int64_t place;  // Among its operator's turns in a round.
  };

  void add_sources(std::string_view name);
  void plan_round();
  void set_name(const std::string& id, Case& problem) const;

  FileOperators own_;
  ToleranceTable tolerances_;
  std::vector<Source> sources_;
  std::vector<Turn> round_;
  uint64_t seed_;
  bool conventions_;
};

}  // namespace conform
