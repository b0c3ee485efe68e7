// The traits of one backend's results for one operator, and the conditions that can be made of them.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <boost/dynamic_bitset.hpp>

#include "reports/results.h"

namespace conform::triggers {

// Some of a table's results, by their places in it.
using Rows = boost::dynamic_bitset<>;

void for_each_row(const Rows& rows, const auto& visit) {
  for (size_t row = rows.find_first(); row != Rows::npos; row = rows.find_next(row)) visit(row);
}

// The values of one subject. NaN stands for a result that lacks it.
struct NumberColumn {
  std::vector<double> values;
  bool is_estimate = false;
  bool is_whole = true;
  bool has_negative = false;
};

struct Condition {
  enum class Form : uint8_t { plain, at_least, at_most, multiple, no_multiple };

  CaseTrait trait;  // As it is told: {"K", "at least 2,048"}.
  Rows rows;        // Those that meet it.
  // In bits: how much better than chance it must do. Some bound fits any numbers, so bounds cost more.
  double cost = 0;
  Form form = Form::plain;
  const NumberColumn* column = nullptr;  // Set for all forms but the plain one.
  double number = 0;                     // The bound or the divisor.
  double remainder = 0;                  // That the divisor leaves.
  bool is_about_kernel = false;          // Made of the backend's note, and not of the call.
};

class TraitTable {
 public:
  // A result's note on which kernel ran counts as a trait.
  explicit TraitTable(std::vector<const Result*> results);

  [[nodiscard]] size_t size() const { return results_.size(); }
  [[nodiscard]] const Result& operator[](size_t row) const { return *results_[row]; }
  // Cases of one name, which come of one matrix, have one number here, below `names()`.
  [[nodiscard]] size_t name_of(size_t row) const { return name_of_[row]; }
  [[nodiscard]] size_t names() const { return names_; }

  [[nodiscard]] Rows having(const CaseTrait& trait) const;
  // Results that differ only in dtype are one call.
  [[nodiscard]] std::vector<Rows> by_call(const Rows& rows) const;
  [[nodiscard]] std::vector<Rows> by_name(const Rows& rows) const;
  // Those that all the failures meet and some pass does not. Precondition: there is a failure.
  [[nodiscard]] std::vector<Condition> conditions_of(const Rows& failures, const Rows& passes) const;

 private:
  struct Subject {
    std::string text;
    std::map<std::string, Rows, std::less<>> words;
    NumberColumn numbers;
  };

  void add(size_t row, const CaseTrait& trait);

  std::vector<const Result*> results_;
  std::vector<size_t> name_of_;
  size_t names_ = 0;
  std::vector<Subject> subjects_;  // In the order in which they first appear.
  std::map<std::string, size_t, std::less<>> places_;
};

// "2,048", "1e-05" or "about 300"
std::string value_text(double value, const NumberColumn& column);

}  // namespace conform::triggers
