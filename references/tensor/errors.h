// The ways in which the reference rejects a call.
#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace conform {

// The call has no meaning, so a backend must reject it.
struct InvalidProblem : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// conform does not define the call but some library reasonably does, so no output is wrong.
struct OutsideContract : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A size does not fit in 63 bits, or is past a stated limit.
struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Error = InvalidProblem, class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace conform
