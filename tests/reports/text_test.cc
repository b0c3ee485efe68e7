#include "reports/text.h"

#include <gmock/gmock.h>

#include <cstdio>
#include <limits>
#include <memory>
#include <random>

#include "reports/wording.h"
#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

TEST(Names, AreThoseOfTheContract) {
  std::string names;
  for (int i = 0; i <= static_cast<int>(Status::xpass); ++i) names.append(name_of(Status{i})) += ' ';
  for (int i = 0; i <= static_cast<int>(FailureKind::timeout); ++i)
    names.append(name_of(FailureKind{i})) += ' ';
  EXPECT_EQ(names,
            "pass fail unsupported xfail xpass mismatch shape unwritten out_of_bounds input_modified "
            "nondeterministic accepted_invalid rejected_valid plan error crash timeout ");
}

TEST(TerminalSafe, KeepsWellFormedText) {
  for (const char* text : {"", "é", "\xE0\xA0\x80", "\xED\x9F\xBF", "\xF0\x90\x80\x80", "\xF4\x8F\xBF\xBF"})
    EXPECT_EQ(terminal_safe(text), text);
}

TEST(TerminalSafe, SpellsOutEachByteOfOverlongsSurrogatesAndFragments) {
  for (const std::string text : {"\x80", "\xC0\xAF", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xF0\x8F\xBF\xBF",
                                 "\xF4\x90\x80\x80", "\xE2\x82", "\xFF"}) {
    EXPECT_THAT(terminal_safe(text),
                testing::MatchesRegex(R"((\\x..){)" + std::to_string(text.size()) + "}"));
    EXPECT_EQ(terminal_safe(text + "zz"), terminal_safe(text) + "zz");
  }
}

TEST(TerminalSafe, SpellsOutWhatCouldAct) {
  EXPECT_EQ(terminal_safe("é\n\x1b[2J\r\t\x7f\xC2\x9B\xFF"), "é\n\\x1b[2J\\x0d\\t\\x7f\\u009b\\xff");
  EXPECT_EQ(terminal_safe("a\xE2\x80\xAEz\xE2\x80\xAC"), "a\\u202ez\\u202c");
  EXPECT_EQ(terminal_safe(std::string(1, '\0')), "\\x00");
}

TEST(TerminalSafe, BreaksTheCommandsOfCiLogsAndNoOtherText) {
  EXPECT_EQ(terminal_safe("::a::\n  ::b\nstd::c ## [d] #[e]"), "\\x3a:a::\n  \\x3a:b\nstd::c ## [d] #[e]");
  EXPECT_EQ(terminal_safe("a ###[b] ##vso[c]"), "a ##\\x23[b] #\\x23vso[c]");
}

TEST(ShellQuote, QuotesOnlyWhenNeeded) {
  EXPECT_EQ(shell_quote("matmul/ragged@dtype=f16,k=33"), "matmul/ragged@dtype=f16,k=33");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("it's $HOME*"), R"('it'\''s $HOME*')");
  EXPECT_EQ(shell_quote("a\n1'"), R"($'a\0121\'')");
}

TEST(ShellQuote, SurvivesARealShell) {
  const std::vector<std::string> pieces = {"a",    "7", " ",    "'",        "\"", "\\", "$", "*",
                                           "~",    "!", "#",    "=",        "{",  ",",  "}", "\n",
                                           "\x1b", "é", "\xFF", "\xC2\x9B", "::", "##["};
  std::mt19937 random(1);
  std::string script = "printf '<%s>'";
  std::string expected;
  for (int i = 0; i < 500; ++i) {
    std::string word;
    for (auto length = random() % 6; length > 0; --length) word += pieces[random() % pieces.size()];
    const std::string quoted = shell_quote(word);
    EXPECT_EQ(terminal_safe(quoted), quoted);
    script += " " + quoted;
    expected += "<" + word + ">";
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> shell(
      popen(("bash -c " + shell_quote(script)).c_str(), "r"), pclose);
  ASSERT_TRUE(shell);
  std::string printed(2 * expected.size(), '\0');
  printed.resize(std::fread(printed.data(), 1, printed.size(), shell.get()));
  EXPECT_EQ(printed, expected);
}

TEST(Wording, WritesNumbers) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(-123456), "-123,456");
  EXPECT_EQ(counted(1000000, "case"), "1,000,000 cases");
  EXPECT_EQ(duration_text(119.7), "2 min 00 s");
}

TEST(Wording, NeverRoundsAnOverrunDown) {
  EXPECT_EQ(ratio_text(0), "0.00");
  EXPECT_EQ(ratio_text(0.001), "<0.01");
  EXPECT_EQ(ratio_text(0.07), "0.07");
  EXPECT_EQ(ratio_text(1), "1.00");
  EXPECT_EQ(ratio_text(1.0001), "1.01");
  EXPECT_EQ(ratio_text(std::numeric_limits<double>::infinity()), "inf");
}

}  // namespace
}  // namespace conform::samples
