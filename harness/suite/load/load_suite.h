// Loading case files and folders of them.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/case.h"
#include "harness/suite/selection.h"
#include "harness/suite/tensor_files.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// Folders are searched for .yaml and .yml files, in name order. A file with operators and no cases stands for
// their derived cases. Making sure that one is conclusive takes time, so only those of the selection are.
// `warnings` gets what was left out of them. Throws InputError.
// `excluded` gets the cases that were not made, since the selection leaves them out: variations, and with
// `may_skip` whole entries, which are then not checked.
std::vector<Case> load_suite(const std::vector<std::string>& paths, const Selection& selection = {},
                             std::vector<std::string>* warnings = nullptr, Exclusions* excluded = nullptr,
                             bool may_skip = false);

// The cases with `vary` in a folder's files. Throws InputError.
std::vector<TypicalCall> load_typical_calls(const std::string& folder);

// The cases of a file's text, which may import nothing.
std::vector<Case> parse_suite(const std::string& text, const std::string& file_name, TensorFiles files = {});

}  // namespace conform
