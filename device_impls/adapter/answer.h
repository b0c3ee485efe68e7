// Every answer but CONFORM_DONE is thrown, and caught where the plugin returns to conform.
#pragma once

#include <stdexcept>
#include <string>

#include "conform/backend.h"

namespace conform::adapter {

struct Stop : std::runtime_error {
  Stop(ConformStatus status, const std::string& message) : std::runtime_error(message), status(status) {}
  ConformStatus status;
};

// The call cannot be passed to the library as it is. That says nothing of whether it is valid, and the
// message says that the library was not asked.
[[noreturn]] inline void cannot_ask(const std::string& why) {
  throw Stop(CONFORM_UNSUPPORTED, "the adapter cannot pass this call to the library: " + why);
}

// `listener` is the ConformHost or the ConformSetup.
template <class Listener, class Work>
ConformStatus answer(const Listener& listener, const Work& work) {
  try {
    work();
    return CONFORM_DONE;
  } catch (const std::exception& error) {
    listener.message(&listener, error.what());
    const auto* stop = dynamic_cast<const Stop*>(&error);
    return stop != nullptr ? stop->status : CONFORM_FAILED;
  }
}

}  // namespace conform::adapter
