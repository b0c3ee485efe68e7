// Names a signal, which glibc cannot before 2.32.
#pragma once

#include <string>

namespace conform {

// As "SIGSEGV (Segmentation fault)", or "signal 40" if it has no name.
std::string signal_name(int number);

}  // namespace conform
