#include <gmock/gmock.h>

#include <set>

#include "harness/suite/crossing.h"
#include "harness/suite/load/load_suite.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The entry is on line 3.
std::vector<Case> cases_of(const std::string& entry) {
  return parse_suite("version: 1\ncases:\n- " + entry, "f.yaml");
}

std::vector<std::string> ids_of(const std::vector<Case>& cases) {
  std::vector<std::string> ids;
  for (const Case& problem : cases) ids.push_back(problem.id);
  return ids;
}

std::string error_of(const std::string& text) {
  try {
    parse_suite(text, "f.yaml");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

void expect_errors(const std::string& before, const std::string& after,
                   const std::vector<std::pair<std::string, std::string>>& table) {
  for (const auto& [text, message] : table) {
    const std::string error = error_of("version: 1\ncases:\n- " + before + text + after);
    EXPECT_THAT(error, HasSubstr(message)) << text;
    EXPECT_THAT(error, testing::ContainsRegex("^f.yaml:[0-9]+:[0-9]+: ")) << text;
  }
}

TEST(Matrix, IdsHaveOneSpelling) {
  EXPECT_THAT(ids_of(cases_of("{name: n, op: softmax, dtype: [FP16, float32], matrix: {s: [{x: [5, '1', 1], "
                              "d: -1}, {x: [2], d: 0x0, label: flat}], "
                              "e: [1e-3]}, inputs: {x: {shape: $x}}, attrs: {dim: $d}}")),
              ElementsAre("n@dtype=f16,x=5x1x1,d=-1,e=0.001", "n@dtype=f16,s=flat,e=0.001",
                          "n@dtype=f32,x=5x1x1,d=-1,e=0.001", "n@dtype=f32,s=flat,e=0.001"));
  EXPECT_THAT(
      ids_of(cases_of(
          "{name: n, op: softmax, matrix: {t: [half], u: [half]}, inputs: {x: {shape: [1], dtype: $t}}}")),
      ElementsAre("n@t=f16,u=half"));
}

TEST(Matrix, PairwiseMeetsEveryPairInFewPoints) {
  const std::vector<size_t> sizes = {3, 12, 2, 5, 7, 4, 1, 3};
  const Points points = pairwise_points(sizes);
  EXPECT_LT(points.size(), 100);
  for (size_t a = 0; a < sizes.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      std::set<std::pair<size_t, size_t>> met;
      for (const auto& point : points) met.emplace(point[a], point[b]);
      EXPECT_EQ(met.size(), sizes[a] * sizes[b]);
    }
  }
}

TEST(CaseFile, ErrorsInTensors) {
  expect_errors("{name: n, op: reshape, attrs: {shape: [-1]}, dtype: f16, inputs: {x: {", "}}}",
                {{"dtype: f32", "'shape' is missing"},
                 {"shape: 3", "expected a list for shape, but found '3'"},
                 {"shape: [1.5]", "a whole number"},
                 {"shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]", "rank 9 is past the limit of 8"},
                 {"shape: [$n]", "unknown matrix name 'n'"},
                 {"shape: [2], shape: [3]", "'shape' is repeated"},
                 {"shape: [2], dtype: f61", "did you mean 'f16'"},
                 {"shape: [2], values: [1]", "1 values, but the shape [2] has 2"},
                 {"shape: [2, 3], values: [[1, 2], [3, 4], [5, 6]]", "3 entries, but axis 0"},
                 {"shape: [1], values: [70000]", "overflows f16"},
                 {"shape: [1], dtype: u8, values: [-1]", "does not fit u8"},
                 {"shape: [2], values: [1, 2], strides: [0]", "shares its address"},
                 {"shape: [1], values: [1], fill: index", "cannot go together"},
                 {"shape: [2], fill: norml", "did you mean 'normal'"},
                 {"shape: [2], fill: constant", "needs a value"},
                 {"shape: [2], fill: {uniform: [1, 0]}", "above the highest"},
                 {"shape: [2], strides: [1, 1]", "2 strides"},
                 {"shape: [2], strides: [-1]", "not negative"},
                 {"shape: [3], strides: [9223372036854775807]", "overflows"},
                 {"shape: [3], offset: 9223372036854775807", "too large"},
                 {"shape: [2], layout: col32", "needs rank 2"},
                 {"shape: [2, 3], ld: 2", "ld 2 is under 3"},
                 {"shape: [2], overwrite: {at: [2], fill: index}", "outside an axis of size 2"}});
}

TEST(CaseFile, ErrorsInCases) {
  expect_errors("{name: n, dtype: f32, inputs: {x: {shape: [4, 2, 2]}}, ", "}",
                {{"op: pixel_shufle", "did you mean 'pixel_shuffle'"},
                 {"op: pixel_shuffle", "needs the attribute 'factor'"},
                 {"op: pixel_shuffle, attrs: {factr: 2}", "did you mean 'factor'"},
                 {"op: pixel_shuffle, attrs: {factor: 2, order: cdr}", "unknown order 'cdr'"},
                 {"op: pixel_shuffle, attrs: {factor: 3}", "add `expect: {error: true}`"},
                 {"op: matmul", "unknown input of matmul 'x'"},
                 {"op: split, attrs: {size: 0}, expect: {error: true}", "conform does not define split"},
                 {"op: softmax, matrix: {n: []}", "is empty"},
                 {"op: softmax, matrix: {n: [1, 1.0]}", "the case id 'n@n=1' is repeated"},
                 {"op: softmax, matrix: {n: [$n]}", "stands for itself"},
                 {"op: softmax, matrix: {n: [[$n]]}", "contains itself"},
                 {"op: softmax, matrix: {n: [1], m: [{n: 2}]}", "both give $n"},
                 {"op: softmax, matrix: {d: [0, 3]}, attrs: {dim: $d}", "(in case n@d=3)"},
                 {"op: softmax, tolerance: {atol: -1}", "not negative"},
                 {"op: softmax, expect: {outputs: []}", "this lists 0 outputs"},
                 {"op: softmax, expect: {plan: {kept: [softmax]}}", "this case has none"},
                 {"about: nothing", "needs an `op` or a `graph`"}});
}

TEST(CaseFile, ErrorsInGraphs) {
  expect_errors(
      "name: n\n  dtype: f32\n  inputs: {x: {shape: [4]}}\n  graph:\n  - {name: a, op: softmax, inputs: [x], "
      "outputs: [p]}\n  ",
      "",
      {{"- {name: b, op: softmax, inputs: [q], outputs: [y]}\n  outputs: [y]",
        "f.yaml:8:37: unknown tensor 'q'"},
       {"- {name: b, op: softmax, inputs: [x], outputs: [p]}\n  outputs: [p]",
        "f.yaml:8:51: the tensor 'p' is defined twice"},
       {"- {name: b, op: softmax, inputs: [p], outputs: [x]}\n  outputs: [p]", "it is already an input"},
       {"- {name: a, op: softmax, inputs: [p], outputs: [y]}\n  outputs: [y]", "two nodes are named 'a'"},
       {"- {name: b, op: add, inputs: [p, z], outputs: [y]}\n  - {name: c, op: softmax, inputs: [y], "
        "outputs: [z]}\n  outputs: [y]",
        "f.yaml:8:5: the graph has a cycle: b reads from c reads from b"},
       {"- {name: b, op: add, inputs: [p], outputs: [y]}\n  outputs: [y]",
        "the input 'b' of add(a, b) is missing"},
       {"- {name: b, op: split, inputs: [p], outputs: [y], attrs: {size: 2}}\n  outputs: [y]",
        "has 2 outputs, but `outputs` names 1"},
       {"outputs: [y]", "f.yaml:8:13: no node produces this output"},
       {"outputs: [x]", "it is an input"},
       {"outputs: []", "would check nothing"},
       {"outputs: [p]\n  expect: {plan: {kept: [b]}}", "unknown node 'b'"},
       {"outputs: [p]\n  expect: {plan: {kept: [a], eliminated: [a]}}", "twice"},
       {"outputs: [p]\n  expect: {plan: {kept: [a], needs: [cancel]}}", "did you mean 'cancel_pair'"}});
}

TEST(CaseFile, ErrorsInFiles) {
  const std::string entry = "- {name: n, op: softmax, dtype: f32, inputs: {x: {shape: [1]}}}\n";
  EXPECT_THAT(error_of("# nothing\n"), HasSubstr("f.yaml: the file is empty"));
  EXPECT_THAT(error_of("version: 1\ncases: []"), HasSubstr("would check nothing"));
  EXPECT_THAT(error_of("version: 2\ncases:\n" + entry), HasSubstr("version 1, not 2"));
  EXPECT_THAT(error_of("version: 1\ncases:\n" + entry + entry),
              HasSubstr("f.yaml:4:10: the case name 'n' is repeated; it is first at f.yaml:3"));
  EXPECT_THAT(error_of("version: 1\ncases:\n\t- name: n\n\t  op: add\n"),
              HasSubstr("f.yaml:3:1: this line is indented with a tab"));
  EXPECT_THAT(error_of("version: 1\ncases: [{name: n"), HasSubstr("not valid YAML"));
  EXPECT_THAT(error_of("version:\xc2\xa0"
                       "1\ncases:\n" +
                       entry),
              HasSubstr("f.yaml:1:9: this is a no-break space"));
  EXPECT_THAT(error_of("```yaml\nversion: 1\n```"), HasSubstr("Markdown fence"));
  EXPECT_THAT(error_of(", a"), HasSubstr("not valid YAML"));
  EXPECT_THAT(error_of("a: &a [*a]"), HasSubstr("inside the value that it names"));
  EXPECT_THAT(error_of(std::string(100, '[') + std::string(100, ']')), HasSubstr("nested past the limit"));
  std::string laughs = "- &0 [a, a]\n";
  for (int i = 1; i < 40; ++i) laughs += fmt::format("- &{} [*{}, *{}]\n", i, i - 1, i - 1);
  EXPECT_THAT(error_of(laughs), HasSubstr("aliases expanded"));
}

TEST(CaseFile, ReadsTheSameHoweverItWasSaved) {
  const std::string clean =
      "version: 1\ncases:\n- name: n\n  op: softmax\n  dtype: [f16]\n  inputs:\n    x: {shape: [1000], fill: "
      "{constant: 0.001}}\n";
  std::string windows = "\xef\xbb\xbf";
  std::string old_mac;
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
    old_mac += c == '\n' ? '\r' : c;
    utf16 += {c, '\0'};
  }
  const std::string typed =
      "---\n# Empty.\n---\nversion: '1'\ndefine: [&base {op: softmax, dtype: f32}]\ncases:\n- <<: *base\n  "
      "name: n\n  dtype: [Half]\n"
      "  inputs: {x: {shape: [1_000], fill: {constant: '1e-3'}}}\n...\n";
  for (const std::string& text : {windows, old_mac, utf16, typed}) {
    const std::vector<Case> cases = parse_suite(text, "f.yaml");
    EXPECT_THAT(ids_of(cases), ElementsAre("n@dtype=f16"));
    EXPECT_EQ(describe(cases[0]), describe(parse_suite(clean, "f.yaml")[0]));
  }
}

}  // namespace
}  // namespace conform
