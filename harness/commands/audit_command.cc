// conform audit: which known faults the cases catch, and whether they fail a correct kernel.
#include <algorithm>

#include <fmt/format.h>

#include "harness/commands/commands.h"
#include "harness/commands/earlier_reports.h"
#include "harness/commands/shared_options.h"
#include "harness/commands/small_cases.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/search/audit/mutants.h"
#include "harness/search/audit/render.h"
#include "harness/system/interrupts.h"
#include "harness/system/output_files.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

struct AuditArguments {
  RunArguments run;
  std::vector<std::string> faults;  // Globs. With none of them, and without `correct`, everything is tried.
  bool correct = false;
  bool list = false;
  int64_t causes_per_fault = 20;
  std::string json_path;
};

bool picks(const std::string& pattern, const Variant& variant) {
  return variant.is_fault() && glob_matches(pattern, variant.name);
}

// Listing a case's mutations takes time, so it is done only where a glob could pick one.
std::vector<Case> cases_to_mutate(const AuditArguments& arguments, std::vector<Case> cases) {
  if (arguments.faults.empty() && !arguments.correct) return cases;
  std::erase_if(cases, [&](const Case& problem) {
    return std::ranges::none_of(arguments.faults, [&](const std::string& glob) {
      const std::string fixed = glob.substr(0, glob.find_first_of("*?[\\/"));
      return std::ranges::any_of(problem.graph.nodes,
                                 [&](const Node& node) { return node.op->name.starts_with(fixed); });
    });
  });
  return cases;
}

// The stock operators' faults, and those of any other operator that the cases use.
std::vector<Variant> all_variants(const AuditArguments& arguments, const std::vector<Case>& cases,
                                  const std::vector<Variant>& catalogue) {
  std::vector<Variant> variants = catalogue;
  std::vector<const Case*> plugin_cases;
  bool has_own = false;
  for (const Case& problem : cases) {
    if (!needs_mutations(problem, catalogue)) plugin_cases.push_back(&problem);
    has_own |= std::ranges::any_of(problem.graph.nodes, [](const Node& node) { return !node.op->is_stock; });
  }
  if (plugin_cases.size() == cases.size()) return variants;
  // A suite for operators of one's own is not meant to cover every stock one.
  std::erase_if(variants, [&](const Variant& variant) {
    return has_own && std::ranges::none_of(
                          plugin_cases, [&](const Case* problem) { return has_operator(*problem, variant); });
  });
  std::ranges::move(mutations_for(cases_to_mutate(arguments, cases), catalogue),
                    std::back_inserter(variants));
  return variants;
}

std::vector<Variant> choose_variants(const AuditArguments& arguments, std::vector<Variant> variants) {
  if (arguments.faults.empty() && !arguments.correct) {
    variants.push_back(kZerosVariant);
    return variants;
  }
  for (const std::string& pattern : arguments.faults) {
    if (std::ranges::any_of(variants, [&](const Variant& variant) { return picks(pattern, variant); }))
      continue;
    throw InputError(
        fmt::format("--fault '{}' matches no fault; `conform audit --list` prints them", pattern));
  }
  std::erase_if(variants, [&](const Variant& variant) {
    if (!variant.is_fault()) return !arguments.correct;
    return std::ranges::none_of(arguments.faults,
                                [&](const std::string& pattern) { return picks(pattern, variant); });
  });
  return variants;
}

void choose_cases(const AuditArguments& arguments, const std::vector<Variant>& variants,
                  std::vector<Case>& cases) {
  // The plain implementation is a correct variant of every operator.
  if (arguments.correct) return;
  std::erase_if(cases, [&](const Case& problem) {
    return std::ranges::none_of(variants,
                                [&](const Variant& variant) { return has_operator(problem, variant); });
  });
}

// No backend has a mutation, so the audit itself runs it again.
std::string rerun_of(const RunArguments& run, const Case& problem, const Variant& variant) {
  if (variant.is_from_formula())
    return rerun_command(run, problem, "audit", {"--fault", pattern_for(variant.name)});
  if (&variant == &kExactVariant) return rerun_command(run, problem, "audit", {"--honest"});
  return rerun_command(run, problem, backend_text(variant));
}

ExitStatus audit_command(AuditArguments arguments) {
  const Stopwatch stopwatch;
  if (arguments.list) arguments.json_path.clear();
  const OutputFiles output({arguments.json_path});
  retire_report(arguments.json_path, R"({"version": 1, "findings": ["The audit has not finished."]})");
  RunArguments& run = arguments.run;
  LoadedSuite suite = load_selected(run.suite, run.options.seed);
  run.options.tolerances = suite.tolerances(run);
  const TerminalStyle style = detect_style(stdout);
  const std::vector<Variant> catalogue = AuditPlugin(run.options.timeout_seconds).catalogue();
  std::vector<Case> cases = std::move(suite.cases);
  std::vector<Variant> candidates = all_variants(arguments, cases, catalogue);
  const std::vector<std::string>& ops = run.suite.selection.ops;
  std::erase_if(candidates, [&](const Variant& variant) {
    const auto names_it = [&](const std::string& glob) { return glob_matches(glob, variant.op); };
    return !ops.empty() && !variant.op.empty() && std::ranges::none_of(ops, names_it);
  });
  const std::vector<Variant> variants = choose_variants(arguments, std::move(candidates));
  if (arguments.list) {
    fmt::print("{}", render_catalogue(variants, style));
    return ExitStatus::passed;
  }
  choose_cases(arguments, variants, cases);
  output.require_unread();

  catch_interrupts();
  size_t done = 0;
  StatusLine status;
  const auto show_progress = [&] { status.show(fmt::format("[{}/{}]", ++done, cases.size())); };
  const auto rerun = [&](const Case& problem, const Variant& variant) {
    return rerun_of(run, problem, variant);
  };
  std::vector<CaseAttempts> tried = try_variants(cases, variants, catalogue, run.options, show_progress);
  sample_causes(cases, arguments.causes_per_fault, run.options, tried);
  status.erase();
  Audit audit = score_audit(cases, tried, variants, run.suite.selection.tier);
  audit.seed = run.options.seed;
  audit.tolerance = run.tolerance;
  audit.seconds = stopwatch.elapsed();
  if (!arguments.json_path.empty()) write_report(arguments.json_path, render_audit_json(audit, rerun));
  fmt::print("{}", render_audit(audit, rerun, style));
  return audit.findings().empty() ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace

void add_audit_command(CommandLine& line) {
  AuditArguments& given = line.keep(AuditArguments{.run = {.command_line = line.words()}});
  const Command command =
      line.add({"audit",
                "Test the cases themselves: they must fail faulty kernels, and pass correct ones",
                {"conform audit", "conform audit my_cases.yaml --fault 'attention/*'",
                 "conform audit ops.yaml", "conform audit --tolerance torch"}},
               [&given] { return audit_command(std::move(given)); });
  add_suite_options(command, given.run.suite);
  command.add_repeatable({"--fault", "GLOB", "Only the faults whose name matches"}, given.faults);
  command.add_flag("--honest", "Only the correct variants, which must pass, and any --fault", given.correct);
  command.add_flag("--list", "Print the faults and the correct variants, and run nothing", given.list);
  command.add_whole_number("--causes", "Check the reported cause on up to this many failures of each fault",
                           given.causes_per_fault, 0, INT32_MAX);
  add_seed(command, given.run.options.seed);
  add_jobs(command, given.run.options);
  add_tolerance(command, given.run.tolerance);
  command.add_text({"--json", "FILE", "Write the findings as JSON"}, given.json_path);
}

}  // namespace conform
