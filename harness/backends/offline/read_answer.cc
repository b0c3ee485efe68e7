#include "harness/backends/offline/read_answer.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/array_file.h"
#include "harness/judge/judgement.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/wording.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kLargestReason = int64_t{1} << 20;

class AnswerReader {
 public:
  AnswerReader(const fs::path& directory, const ExportedCase& files, const Task& task)
      : directory_(directory), files_(files), task_(task) {}

  std::optional<Outputs> read(Result& result) const {
    if (task_.inference.refusal) add_check(result, "refusal");
    const auto [word, reply] = sole_answer();
    if (!check_reply(task_, reply, reply == Reply::done ? "" : reason(word), result)) return std::nullopt;
    add_check(result, "shape");
    return Outputs{outputs()};
  }

 private:
  [[nodiscard]] bool exists(const fs::path& file) const {
    std::error_code ignored;
    return fs::exists(directory_ / file, ignored);
  }

  // In either format, whichever the manifest names.
  [[nodiscard]] std::optional<fs::path> output_file(size_t index) const {
    const fs::path npy = files_.output(index).replace_extension(kNpyExtension);
    fs::path other = files_.output(index).replace_extension(kSafetensorsExtension);
    if (!exists(other)) return exists(npy) ? std::optional(npy) : std::nullopt;
    if (!exists(npy)) return other;
    throw BackendFault(FailureKind::error,
                       fmt::format("{} and {} are two answers to one output; remove one",
                                   (directory_ / npy).string(), other.filename().string()));
  }

  [[nodiscard]] std::pair<std::string_view, Reply> sole_answer() const {
    std::vector<std::string_view> words;
    Reply reply = Reply::done;
    for (size_t i = 0; i < task_.graph.outputs.size() && words.empty(); ++i) {
      if (output_file(i)) words.emplace_back("outputs");
    }
    for (const auto& [word, meaning] : kRepliesInFiles) {
      if (!exists(files_.in_place_of_outputs(word))) continue;
      words.push_back(word);
      reply = meaning;
    }
    if (words.empty()) fail_as_missing(files_.output(0));
    if (words.size() == 1) return {words[0], reply};
    throw BackendFault(FailureKind::error,
                       fmt::format("{} holds answers that contradict each other: {}",
                                   (directory_ / files_.folder).string(), fmt::join(words, ", ")));
  }

  [[noreturn]] void fail_as_missing(const fs::path& file) const {
    std::set<std::string> stale;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory_ / files_.folder, ignored)) {
      const std::string stamp = entry.path().stem().extension().string();
      if (stamp.size() == files_.stamp.size() + 1 && !stamp.ends_with(files_.stamp))
        stale.insert(entry.path().filename());
    }
    std::string message = fmt::format("{} is missing", (directory_ / file).string());
    if (!stale.empty())
      message +=
          fmt::format("; {} beside it was made from a different export, so it is not used", *stale.begin());
    throw BackendFault(FailureKind::error, message);
  }

  [[nodiscard]] std::string reason(std::string_view word) const {
    std::string text = read_file(directory_ / files_.in_place_of_outputs(word), kLargestReason);
    text.erase(text.find_last_not_of(" \r\n") + 1);
    return text;
  }

  [[nodiscard]] std::vector<TensorView> outputs() const {
    const size_t count = task_.graph.outputs.size();
    if (const std::optional<fs::path> extra = output_file(count)) {
      throw BackendFault(FailureKind::shape, fmt::format("the backend wrote {}, but the call has only {}",
                                                         extra->filename().string(),
                                                         counted(std::ssize(task_.graph.outputs), "output")));
    }
    std::vector<TensorView> views;
    for (size_t i = 0; i < count; ++i) {
      const std::optional<fs::path> file = output_file(i);
      if (!file) fail_as_missing(files_.output(i));
      const fs::path path = directory_ / *file;
      try {
        views.push_back(as_output(read_array(path), task_.graph.outputs[i]));
      } catch (const ArrayError& error) {
        throw BackendFault(FailureKind::error, fmt::format("{}: {}", path.string(), error.what()));
      }
    }
    return views;
  }

  // Nothing is converted: the dtype, and the rounding to it, are under test.
  [[nodiscard]] TensorView as_output(const FileArray& array, ValueId value) const {
    const TensorDesc& expected = task_.inference.values[value].desc;
    const bool is_buffer = is_written_as_buffer(task_.inference, value);
    if (holds_bits_of(array.type, expected.dtype) &&
        shape_as(array, expected.dtype) == (is_buffer ? Shape{storage_count(expected)} : expected.shape)) {
      const SharedBytes elements =
          is_packed(expected.dtype) ? elements_as(array, expected.dtype, Overflow::refuse) : array.elements;
      return {is_buffer ? expected : make_desc(expected.dtype, expected.shape), elements->data(), elements};
    }
    std::string form = is_buffer ? fmt::format(", as a buffer [{}]", storage_count(expected)) : "";
    if (is_packed(expected.dtype)) form += ", with two elements to a byte";
    throw BackendFault(FailureKind::shape,
                       fmt::format("{} is {} {}, but should be {}{}", task_.graph.value_names[value],
                                   name_of(array.type), to_string(array.shape), to_string(expected), form));
  }

  const fs::path& directory_;
  const ExportedCase& files_;
  const Task& task_;
};

}  // namespace

Response read_answer(const fs::path& directory, const ExportedCase& files, const Task& task) {
  Response response;
  try {
    response.outputs = AnswerReader(directory, files, task).read(response.result);
  } catch (const BackendFault& fault) {
    fail(response.result, fault.kind, fault.what());
  } catch (const InputError& error) {
    fail(response.result, FailureKind::error, error.what());
  }
  return response;
}

}  // namespace conform
