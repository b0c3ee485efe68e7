#include "harness/search/audit/plugin.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "harness/backends/worker_calls.h"
#include "harness/system/installation.h"

namespace conform {
namespace {

constexpr int64_t kLargestCatalogue = int64_t{16} << 20;
constexpr int64_t kKeptArenaBytes = int64_t{256} << 20;

std::string plugin_path() {
  const std::filesystem::path path = private_directory() / "audit.so";
  if (!std::filesystem::exists(path))
    throw std::runtime_error("the audit's plugin is not built yet. `scripts/conform audit` builds it");
  return path;
}

Answer control(Worker& worker, const std::string& op, const std::string& argument) {
  worker.start();
  Answer answer = worker.call({.nodes = {{.name = argument, .op = op}}, .output_limit = kLargestCatalogue});
  if (answer.reply != Reply::done)
    throw std::runtime_error("the audit's plugin rejected " + op + " " + argument);
  return answer;
}

Role parse_role(const std::string& text) {
  static const std::map<std::string, Role> roles = {{"correct", Role::correct},
                                                    {"fault", Role::fault},
                                                    {"repeated fault", Role::repeated_fault},
                                                    {"huge fault", Role::huge_fault}};
  return roles.at(text);
}

void read_causes(const std::string& text, Variant& variant) {
  std::vector<std::string>* ids = &variant.causes;
  std::istringstream words(text);
  for (std::string id; words >> id;) {
    if (id == ";") {
      ids = &variant.lookalikes;
    } else {
      ids->push_back(id.find('/') == std::string::npos ? variant.op + "/" + id : id);
    }
  }
}

class VariantBackend : public Backend {
 public:
  VariantBackend(Worker& worker, const Variant& variant) : worker_(worker), variant_(variant) {}

  [[nodiscard]] const BackendSpec& spec() const override { return worker_.spec(); }
  [[nodiscard]] std::unique_ptr<Backend> clone() const override {
    throw std::logic_error("each job of an audit has its own plugin");
  }
  const Capabilities& start() override { return worker_.start(); }

  Response run(const Task& task, const RunOptions& options) override {
    control(worker_, "audit.select", variant_.name);
    // The other variants answer every call alike.
    const bool repeats = variant_.role == Role::repeated_fault;
    Task own_task = task;
    if (!repeats) own_task.warmup_inputs.clear();
    RunOptions own_options = options;
    own_options.single_call = !repeats;
    Response response = call_worker(worker_, own_task, own_options);
    if (!response.outputs) return response;
    // The next variant will reuse the arena.
    for (std::vector<TensorView>* call : {&response.outputs->tensors, &response.outputs->repeated}) {
      for (TensorView& output : *call) output = StagedTensor::copy_of(output, 0).operand().view;
    }
    return response;
  }

  void finish(const Case& problem) override {
    if (size_of(problem).span > kKeptArenaBytes) worker_.arena().trim(kKeptArenaBytes);
  }

 private:
  Worker& worker_;
  const Variant& variant_;
};

}  // namespace

std::string backend_text(const Variant& variant) { return plugin_path() + ",variant=" + variant.name; }

AuditPlugin::AuditPlugin(double timeout_seconds) : worker_(resolve_backend(plugin_path()), timeout_seconds) {
  worker_.start();
}

std::vector<Variant> AuditPlugin::catalogue() {
  const PlacedTensor text = control(worker_, "audit.catalogue", "").outputs.at(0).tensor;
  const Allocation allocation = plan_allocation(text.desc, 0, 0);
  const std::byte* first = worker_.arena().at(text.position, allocation.bytes) + allocation.first;
  std::istringstream lines(
      std::string(reinterpret_cast<const char*>(first), static_cast<size_t>(text.desc.count())));
  const auto read_until = [&](char end) {
    std::string field;
    std::getline(lines, field, end);
    return field;
  };
  std::vector<Variant> variants;
  while (lines.peek() != EOF) {
    Variant& variant = variants.emplace_back(
        Variant{read_until('\t'), read_until('\t'), parse_role(read_until('\t')), read_until('\t')});
    read_causes(read_until('\t'), variant);
    variant.about = read_until('\n');
  }
  std::ranges::sort(variants, {}, &Variant::name);
  return variants;
}

std::unique_ptr<Backend> AuditPlugin::backend(const Variant& variant) {
  return std::make_unique<VariantBackend>(worker_, variant);
}

bool is_reached(const Variant& variant, const std::string& plain_note) {
  return ("; " + plain_note + ";").find("; " + variant.name + ";") != std::string::npos;
}

}  // namespace conform
