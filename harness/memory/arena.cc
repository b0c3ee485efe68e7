#include "harness/memory/arena.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "harness/memory/mapping.h"
#include "references/tensor/shape.h"

namespace conform {
namespace {

constexpr int64_t kGrowthStep = int64_t{4} << 20;
// Room to spare past the last allocation, so that a long overrun is seen in the guards and is not a crash.
constexpr int64_t kSlack = int64_t{1} << 20;

}  // namespace

Arena Arena::create() {
  FileDescriptor file(check_errno(memfd_create("conform-arena", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                                  "cannot create shared memory"));
  // A worker that shrank it would crash the harness.
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK);
  return Arena(std::move(file));
}

int64_t Arena::file_bytes() const {
  struct stat status = {};
  check_errno(fstat(file_.get(), &status), "cannot measure shared memory");
  return status.st_size;
}

std::byte* Arena::at(int64_t position, int64_t bytes) {
  const int64_t end = checked_add(checked_add(position, bytes), kSlack);
  if (end > mapped_bytes_) {
    int64_t length = file_bytes();
    if (length < end) {
      length = round_up(checked_add(end, std::min(end, int64_t{1} << 30)), kGrowthStep);
      check_errno(ftruncate(file_.get(), length), "cannot grow shared memory");
    }
    mappings_.push_back(map_memory(length, file_.get()));
    mapped_bytes_ = length;
  }
  return mappings_.back().get() + position;
}

bool Arena::holds(int64_t position, int64_t bytes) const {
  const auto within = [&](int64_t size) {
    return position >= 0 && bytes >= 0 && bytes <= size && position <= size - bytes;
  };
  return within(mapped_bytes_) || within(file_bytes());
}

void Arena::reset() {
  if (mappings_.size() > 1) mappings_.erase(mappings_.begin(), mappings_.end() - 1);
}

void Arena::trim(int64_t keep_bytes) {
  if (mapped_bytes_ > keep_bytes) {
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, keep_bytes, file_bytes() - keep_bytes);
  }
}

}  // namespace conform
