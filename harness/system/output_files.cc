#include "harness/system/output_files.h"

#include <fcntl.h>
#include <sys/file.h>

#include <fmt/format.h>

#include "harness/system/destination.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"

namespace conform {
namespace {

// Leaves room for the rest of the lock's name.
constexpr size_t kMostLockedNameBytes = 200;
constexpr int kLockAttempts = 8;

// A backend may load it halfway through the run, or crash before it can say that it has.
bool is_code(const Destination& destination) {
  return destination.kind == Destination::Kind::file && destination.status &&
         (destination.target.extension() == ".py" || read_start(destination.target, 4) == "\177ELF");
}

FileDescriptor open_lock(const std::filesystem::path& path) {
  constexpr int kFlags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // NFS locks only what is open for writing, which another user's leftover may not allow.
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT | kFlags, 0666);
  return FileDescriptor(file >= 0 ? file : ::open(path.c_str(), O_RDONLY | kFlags));
}

bool is_still_named(const FileDescriptor& file, const std::filesystem::path& path) {
  struct stat opened = {};
  struct stat named = {};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         FileIdentity::of(opened) == FileIdentity::of(named);
}

}  // namespace

// On a file system without locks, every command goes ahead.
OutputFiles::Lock::Lock(const std::filesystem::path& target)
    : path_(target.parent_path() /
            fmt::format(".conform-{}.lock", target.filename().string().substr(0, kMostLockedNameBytes))) {
  // Its last holder may remove the file between the opening and the locking.
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    file_ = open_lock(path_);
    if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
      is_anothers_ = errno == EWOULDBLOCK;
      return;
    }
    if (is_still_named(file_, path_)) return;
  }
}

OutputFiles::Lock::~Lock() {
  if (!is_anothers_ && is_still_named(file_, path_)) ::unlink(path_.c_str());
}

OutputFiles::OutputFiles(std::vector<std::string> paths, std::string_view noun) : paths_(std::move(paths)) {
  std::erase(paths_, "");
  require_distinct(paths_);
  require_unread();
  for (const std::string& path : paths_) {
    if (is_code(destination_of(path)))
      throw InputError(path + ": cannot write it: it is code, which may be an input of this command");
  }
  for (const std::string& path : paths_) {
    require_writable(path);
    const Destination destination = destination_of(path);
    if (destination.kind == Destination::Kind::file && locks_.emplace_back(destination.target).is_anothers())
      throw InputError(
          fmt::format("{}: another run is writing this {}; give each its own outputs", path, noun));
  }
}

void OutputFiles::require_unread() const {
  for (const std::string& path : paths_) require_not_input(path);
}

}  // namespace conform
