#include "harness/system/memory_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "harness/system/control_groups.h"

namespace conform {

int64_t memory_limit() {
  static const int64_t kLimit = [] {
    rlimit address_space{.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    return std::min({int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE),
                     control_group_memory().value_or(INT64_MAX),
                     static_cast<int64_t>(std::min<rlim_t>(address_space.rlim_cur, INT64_MAX))});
  }();
  return kLimit;
}

}  // namespace conform
