// The files of one case in an export. Both the export and the `files:` backend derive them from the task,
// so a manifest never chooses what is read.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "harness/backends/task.h"
#include "harness/suite/case.h"

namespace conform {

// The files that a backend may write in place of outputs.
inline constexpr std::array<std::pair<std::string_view, Reply>, 3> kRepliesInFiles = {
    {{"invalid", Reply::invalid}, {"unsupported", Reply::unsupported}, {"failed", Reply::failed}}};

// Paths are relative to the export's folder.
struct ExportedCase {
  std::filesystem::path folder;  // The same for an id in every export.
  // A hash of the call and of its inputs' bits. It is in the name of every file that answers the case,
  // so that an answer to another call is never taken for one to this.
  std::string stamp;
  // Otherwise a file is .npy, unless it is an input of a dtype that .npy cannot name. An output's name must
  // not depend on its dtype, which is the backend's to infer.
  bool is_all_safetensors = false;

  [[nodiscard]] std::filesystem::path input(size_t index, DType dtype) const;
  [[nodiscard]] std::filesystem::path input_buffer(size_t index, DType dtype) const;
  [[nodiscard]] std::filesystem::path output(size_t index) const;
  // `word` is one of kRepliesInFiles.
  [[nodiscard]] std::filesystem::path in_place_of_outputs(std::string_view word) const;
};

std::filesystem::path folder_of(std::string_view case_id);
ExportedCase exported_case(const Task& task);

// Whether the output's layout is part of the call, so that its file holds the flat buffer.
bool is_written_as_buffer(const Inference& inference, ValueId output);

// As task_of, with no guard bytes and no warm-up inputs.
Task task_to_export(const Case& problem, uint64_t seed);

}  // namespace conform
