#include "harness/system/files.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <mutex>
#include <random>
#include <set>

#include <fmt/format.h>

#include "harness/system/destination.h"
#include "harness/system/errors.h"
#include "harness/system/file_descriptor.h"
#include "harness/system/standard_streams.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kPermissionBits = 0777;

// Inputs are read in many places, and no output may replace any of them.
std::mutex inputs_mutex;
std::set<FileIdentity> inputs;
std::set<FileIdentity> own_files;  // One of these may have the number of an input that is gone.

std::optional<FileIdentity> identity_of_file(const fs::path& path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity::of(status);
}

bool is_noted(const FileIdentity& file) {
  const std::scoped_lock lock(inputs_mutex);
  return inputs.contains(file) && !own_files.contains(file);
}

std::string last_error() { return std::generic_category().message(errno); }

// The callers add the path to the message.
template <class Result>
Result checked(Result result) {
  return check_errno(result, "");
}

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
  throw InputError(fmt::format("{}: cannot write it: {}", path.string(), reason));
}

[[noreturn]] void refuse(const fs::path& path, const std::system_error& error) {
  refuse(path, error.code() == std::errc::is_a_directory ? "it is a folder" : error.code().message());
}

Destination checked_destination(const fs::path& path) {
  try {
    return destination_of(path);
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

void write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(file, content.data(), content.size());
    if (written < 0 && (errno == EINTR || errno == EAGAIN)) {
      // A CI runner may hand over a pipe that does not block.
      pollfd writable = {file, POLLOUT, 0};
      ::poll(&writable, 1, -1);
      continue;
    }
    content.remove_prefix(static_cast<size_t>(checked(written)));
  }
}

// A new file beside `target`, which is removed unless it takes the target's place.
class Replacement {
 public:
  // The name is random, because machines and containers that share a folder share process ids too.
  explicit Replacement(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / fmt::format(".conform-{}-{:08x}.tmp", getpid(), std::random_device()())),
        file_(checked(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {}
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { ::unlink(path_.c_str()); }

  void commit(std::string_view content, const std::optional<struct stat>& old) const {
    write_all(file_.get(), content);
    if (old) {
      // Only an old file can be lost to a power cut. Some file systems have no permissions, and cannot sync.
      ::fchmod(file_.get(), old->st_mode & kPermissionBits);
      if (::fsync(file_.get()) != 0 && errno != EINVAL) checked(-1);
    }
    // NFS reports a full disk only when a descriptor is closed.
    checked(::close(checked(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0))));
    checked(::rename(path_.c_str(), target_.c_str()));
    if (const std::optional<FileIdentity> file = identity_of_file(target_)) {
      const std::scoped_lock lock(inputs_mutex);
      own_files.insert(*file);
    }
  }

 private:
  fs::path target_;
  fs::path path_;
  FileDescriptor file_;
};

bool is_mount_point(const fs::path& path) {
  constexpr uint64_t kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, which headers before Linux 5.8 lack.
  struct statx status = {};
  return ::statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 && (status.stx_attributes & kMountRoot) != 0;
}

// In a folder like /tmp, only its owner may replace a file.
bool is_held_by_sticky_folder(const Destination& destination) {
  struct stat folder = {};
  const uid_t user = geteuid();
  return ::stat(destination.target.parent_path().c_str(), &folder) == 0 && (folder.st_mode & S_ISVTX) != 0 &&
         user != 0 && user != folder.st_uid && user != destination.status->st_uid;
}

void require_replaceable(const fs::path& path, const Destination& destination) {
  if (destination.status) {
    checked(::access(destination.target.c_str(), W_OK));
    if (is_mount_point(destination.target))
      refuse(path, "a file that is mounted by itself cannot be replaced; mount its folder");
    if (is_held_by_sticky_folder(destination)) refuse(path, "it belongs to another user");
  }
  fs::create_directories(destination.target.parent_path());
  const Replacement probe(destination.target);
}

void refuse_input(const fs::path& path, const Destination& destination) {
  if (destination.status && is_noted(FileIdentity::of(*destination.status)))
    refuse(path, "it is an input of this command");
}

bool discards(const Destination& destination) { return destination.target == "/dev/null"; }

}  // namespace

void note_input(const fs::path& path) {
  const std::optional<FileIdentity> file = identity_of_file(path);
  const std::scoped_lock lock(inputs_mutex);
  if (file) inputs.insert(*file);
}

void forget_input(const fs::path& path) {
  const std::optional<FileIdentity> file = identity_of_file(path);
  const std::scoped_lock lock(inputs_mutex);
  if (file) inputs.erase(*file);
}

bool is_input(const fs::path& path) {
  const std::optional<FileIdentity> file = identity_of_file(path);
  return file && is_noted(*file);
}

void require_not_input(const fs::path& path) { refuse_input(path, checked_destination(path)); }

std::string read_start(const fs::path& path, size_t bytes) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string start(bytes, '\0');
  start.resize(static_cast<size_t>(std::max<ssize_t>(::read(file.get(), start.data(), bytes), 0)));
  return start;
}

std::string read_file(const fs::path& path, int64_t most_bytes) {
  note_input(path);
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string content;
  std::array<char, 65536> block;
  ssize_t count = -1;
  while (file.get() >= 0 && (count = ::read(file.get(), block.data(), block.size())) > 0) {
    content.append(block.data(), static_cast<size_t>(count));
    if (std::ssize(content) > most_bytes) {
      throw InputError(
          fmt::format("{}: the file is past the limit of {} MiB", path.string(), most_bytes >> 20));
    }
  }
  if (count < 0) throw InputError(fmt::format("{}: cannot read it: {}", path.string(), last_error()));
  return content;
}

void require_writable(const fs::path& path) {
  const Destination destination = checked_destination(path);
  try {
    switch (destination.kind) {
      case Destination::Kind::file:
        require_replaceable(path, destination);
        break;
      case Destination::Kind::stream:
        checked(::access(destination.target.c_str(), W_OK));
        break;
      case Destination::Kind::descriptor:
        if ((checked(fcntl(destination.descriptor, F_GETFL)) & O_ACCMODE) == O_RDONLY)
          refuse(path, "it is not open for writing");
        if (destination.descriptor == STDOUT_FILENO) reserve_standard_output();
        break;
    }
  } catch (const std::system_error& error) {
    refuse(path, error);
  }
}

void require_distinct(const std::vector<std::string>& paths) {
  std::vector<std::pair<std::string, Destination>> earlier;
  for (const std::string& path : paths) {
    if (path.empty()) continue;
    Destination destination = checked_destination(path);
    if (discards(destination)) continue;
    for (const auto& [other_path, other] : earlier) {
      if (!same_file(destination, other)) continue;
      throw InputError(
          fmt::format("{}: two reports cannot share one file{}", path,
                      path == other_path ? "" : fmt::format(", and {} is the same", other_path)));
    }
    earlier.emplace_back(path, std::move(destination));
  }
}

void write_file(const fs::path& path, std::string_view content) {
  try {
    const Destination destination = destination_of(path);
    refuse_input(path, destination);
    switch (destination.kind) {
      case Destination::Kind::file:
        Replacement(destination.target).commit(content, destination.status);
        break;
      case Destination::Kind::stream: {
        const FileDescriptor file(
            checked(::open(destination.target.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC)));
        write_all(file.get(), content);
        break;
      }
      case Destination::Kind::descriptor:
        write_all(destination.descriptor, content);
        break;
    }
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), fmt::format("{}: cannot write it", path.string()));
  }
}

}  // namespace conform
