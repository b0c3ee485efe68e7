#include "reports/failure_groups.h"

#include <gmock/gmock.h>

#include "tests/reports/samples.h"

namespace conform::samples {
namespace {

using testing::ElementsAre;

Result caused(const std::string& id, const std::string& sentence = "It is wrong.") {
  Result result = failed();
  result.cause_id = id;
  result.cause = sentence;
  return result;
}

Result crashed(const std::string& message) {
  Result result = caused("", "");
  result.kind = FailureKind::crash;
  result.message = message;
  return result;
}

std::vector<std::vector<size_t>> members_of(const std::vector<Result>& results) {
  std::vector<std::vector<size_t>> members;
  for (const FailureGroup& group : group_failures(run_of(results))) members.push_back(group.results);
  return members;
}

TEST(Groups, PutNewFailuresAndLargeGroupsFirst) {
  Result known = caused("b");
  known.status = Status::xfail;
  EXPECT_THAT(members_of({known, known, known, caused("a"), passed(), caused("b"), caused("b")}),
              ElementsAre(ElementsAre(5, 6), ElementsAre(3), ElementsAre(0, 1, 2)));
}

TEST(Groups, ShowTheSmallestFailure) {
  Result small = caused("a");
  small.elements_compared = 1;
  EXPECT_THAT(members_of({caused("a"), caused("a"), small}), ElementsAre(ElementsAre(2, 0, 1)));
}

TEST(Groups, TakeInAFailureWithSeveralCausesOnlyIfOthersSingleOneOut) {
  EXPECT_THAT(members_of({caused("a|b"), caused("b")}), ElementsAre(ElementsAre(1, 0)));
  EXPECT_EQ(members_of({caused("a|b"), caused("a"), caused("b")}).size(), 3U);
  EXPECT_THAT(members_of({caused("c|a|b"), caused("a|b")}), ElementsAre(ElementsAre(1, 0)));
  EXPECT_EQ(members_of({caused("a|b|c"), caused("a|b"), caused("b|c"), caused("a|d")}).size(), 4U);
}

TEST(Groups, TellMessagesApartByTheirWordsAndNotTheirNumbers) {
  const auto groups = group_failures(run_of({crashed("died of SIGFPE in 'x' [2, 3] at 1.5 of 7"),
                                             crashed("died of SIGSEGV in 'x' [2, 3] at 1.5 of 7"),
                                             crashed("died of SIGFPE in 'x' [4] at 12 of 7\nmore")}));
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_EQ(groups[0].title, "matmul: died of SIGFPE in 'x' [2, 3] at 1.5 of 7");
  EXPECT_EQ(groups[1].title, "matmul: died of SIGSEGV in 'x' [2, 3] at 1.5 of 7");
}

TEST(Groups, AreAConventionOnlyIfEveryCaseIsOneAndNoneCrashed) {
  const auto is_convention = [](const std::vector<Result>& results) {
    return group_failures(run_of(results)).at(0).convention;
  };
  Result tagged = failed();
  Result crash = crashed("died");
  tagged.tags = crash.tags = {"convention"};
  EXPECT_TRUE(is_convention({tagged, tagged}));
  EXPECT_FALSE(is_convention({tagged, failed()}));
  EXPECT_FALSE(is_convention({crash}));
}

}  // namespace
}  // namespace conform::samples
