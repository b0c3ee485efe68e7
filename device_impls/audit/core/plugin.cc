// The plugin's side of the C ABI. docs/testing.md describes the two control operators and the note.
#include <algorithm>

#include "device_impls/audit/core/execute.h"

namespace conform::audit {
namespace {

bool is_known(std::string_view variant) {
  static const std::vector<Entry> entries = catalogue();
  return variant == "plain" || variant == "zeros" || std::ranges::count(entries, variant, &Entry::name) > 0;
}

// The rest of a fault's line in causes.txt.
std::string_view causes_of(std::string_view fault) {
  constexpr std::string_view kTable =
#include "embedded/causes.inc"
      ;
  const size_t name = kTable.find("\n" + std::string(fault) + " ");
  if (name == std::string_view::npos) return {};
  const std::string_view rest = kTable.substr(name + 1 + fault.size());
  return rest.substr(0, rest.find('\n'));
}

void write_catalogue(const ConformHost& host) {
  std::string text;
  for (const Entry& entry : catalogue()) {
    const Kind& kind = entry.kind;
    std::string_view role = kind.text == kCorrect.text ? "correct" : "fault";
    if (kind.needs_repeats) role = "repeated fault";
    if (kind.needs_huge_tier) role = "huge fault";
    for (const std::string_view field :
         {entry.name, operator_of(entry.name), role, kind.text, causes_of(entry.name)})
      text.append(field).push_back('\t');
    text.append(entry.sentence).push_back('\n');
  }
  store(host_output(host, 0, describe(DType::u8, {std::ssize(text)})), Bits(text.begin(), text.end()));
}

bool is_all_zeros(const Tensor& output) {
  return std::ranges::all_of(load_floats(output), [](float x) { return x == 0; });
}

template <class Run>
ConformStatus status_of(const Run& run, const ConformHost& host) {
  try {
    run();
    return CONFORM_DONE;
  } catch (const Accepted&) {
    return CONFORM_DONE;
  } catch (const Unsupported& error) {
    host.message(&host, error.reason);
    return CONFORM_UNSUPPORTED;
  } catch (const std::exception& error) {
    host.message(&host, error.what());
    return dynamic_cast<const Invalid*>(&error) != nullptr ? CONFORM_INVALID : CONFORM_FAILED;
  }
}

// The plain implementation's note names the variants that would have acted otherwise.
template <class Run>
ConformStatus answer(Session& session, const ConformHost& host, const Run& run) {
  ++session.calls;
  session.reached.clear();
  const bool is_plain = session.variant == "plain";
  const auto run_and_survey = [&] {
    const std::vector<Tensor> outputs = run();
    if (is_plain && !std::ranges::all_of(outputs, is_all_zeros)) session.reach("zeros");
  };
  const ConformStatus status = status_of(run_and_survey, host);
  for (const std::string& name : session.reached) {
    if (is_plain || name == session.variant) host.note(&host, name.c_str());
  }
  return status;
}

ConformStatus on_operator(void* self, const ConformNode* node, const ConformTensor* const* inputs,
                          const ConformHost* host) {
  Session& session = *static_cast<Session*>(self);
  const std::string_view op = node->op;
  if (op == "audit.catalogue") return status_of([&] { write_catalogue(*host); }, *host);
  if (op != "audit.select")
    return answer(session, *host, [&] { return run_operator(*node, inputs, *host, session); });
  session = {.variant = node->name};
  return is_known(session.variant) ? CONFORM_DONE : CONFORM_INVALID;
}

ConformStatus on_graph(void* self, const ConformGraph* graph, const ConformHost* host) {
  Session& session = *static_cast<Session*>(self);
  return answer(session, *host, [&] { return run_graph(*graph, *host, session); });
}

}  // namespace
}  // namespace conform::audit

uint32_t conform_abi_version() { return CONFORM_ABI_VERSION; }

ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) {
  namespace audit = conform::audit;
  static constexpr const char* kFusions[] = {"split_into_cat", "cancel_pair", "split_into_matmul", nullptr};
  const char* variant = setup->option(setup, "variant");
  if (variant != nullptr && !audit::is_known(variant)) {
    setup->message(setup, "there is no such variant; `conform audit --list` prints them");
    return CONFORM_INVALID;
  }
  backend->self = new audit::Session{.variant = variant != nullptr ? variant : "plain"};
  backend->name = "audit";
  backend->device = "CPU";
  backend->run_op = audit::on_operator;
  backend->run_graph = audit::on_graph;
  backend->close = [](void* self) { delete static_cast<audit::Session*>(self); };
  // Without exact_plan, an illegal fusion has to be caught by its results.
  backend->fusions = kFusions;
  return CONFORM_DONE;
}
