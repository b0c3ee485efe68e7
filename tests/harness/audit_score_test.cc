#include <gmock/gmock.h>

#include "harness/search/audit/render.h"

namespace conform {
namespace {

// The audit of one fault, which gave wrong values in a case for each of these cause ids.
struct OneFault {
  explicit OneFault(const std::vector<std::string>& given) : cases(given.size()) {
    for (const std::string& id : given) {
      const Attempt attempt{
          .variant = faults.data(), .failure = FailureKind::mismatch, .is_sampled = true, .cause_id = id};
      tried.push_back({.plain = {&kPlainVariant}, .attempts = {attempt}});
    }
    audit = score_audit(cases, tried, faults, Tier::full);
  }

  std::vector<Variant> faults = {{.name = "op/fault",
                                  .role = Role::fault,
                                  .causes = {"op/strides:k", "pattern/poison"},
                                  .lookalikes = {"op/similar"}}};
  std::vector<Case> cases;
  std::vector<CaseAttempts> tried;
  Audit audit;
};

TEST(CauseScore, CountsOnlyTheIdsThatAFaultDeclares) {
  const OneFault scored({"op/strides:k", "graph/strides", "op/scale|op/strides:k", "pattern/poison",
                         "pattern/nan", "", "op/similar"});
  const Audit& audit = scored.audit;
  EXPECT_EQ(audit.causes.correct, 4);
  EXPECT_EQ(audit.causes.lookalikes, 1);
  EXPECT_EQ(audit.explained, 1);
  EXPECT_TRUE(audit.wrong_causes.empty());
}

TEST(CauseScore, NeedsHalfOfAFaultsFailures) {
  const OneFault scored({"op/strides:k", "pattern/nan", ""});
  const Audit& audit = scored.audit;
  EXPECT_EQ(audit.explained, 0);
  EXPECT_EQ(audit.explained_once, 1);
}

TEST(CauseScore, ListsEveryOtherNamedMistakeAsWrong) {
  const OneFault scored(
      {"op/strides:k", "op/strides:v", "op/strides", "graph/offset", "op/scale|op/strides:k2"});
  const Audit& audit = scored.audit;
  EXPECT_EQ(audit.wrong_causes.size(), 4U);
  EXPECT_THAT(render_audit(audit, [](const Case&, const Variant&) { return "again"; }, {}),
              testing::HasSubstr("(0%). Wrong causes: 4 in 5 sampled failures."));
}

}  // namespace
}  // namespace conform
