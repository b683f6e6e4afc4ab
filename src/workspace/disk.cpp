#include "workspace/disk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "workspace/descriptor.h"

namespace pipelint::disk {
namespace {

Contents failure() { return {std::nullopt, last_problem()}; }

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  throw UserError(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

void make_folders(std::string_view folder) {
  if (folder.empty() || exists(std::string(folder))) return;
  make_folders(paths::parent(folder));
  mkdir(std::string(folder).c_str(), 0777);
}

// Holds back Ctrl-C and its like, so that no temporary file is left behind. Any thread may be the one
// that gets the signal, so blocking it in this one would not do.
class SignalsHeld {
 public:
  SignalsHeld() {
    struct sigaction note{};
    note.sa_handler = [](int signal) { received = signal; };
    note.sa_flags = SA_RESTART;
    for (size_t at = 0; at < kSignals.size(); ++at) sigaction(kSignals[at], &note, &before_[at]);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() {
    for (size_t at = 0; at < kSignals.size(); ++at) sigaction(kSignals[at], &before_[at], nullptr);
    if (const int signal = received.exchange(0)) raise(signal);
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  static inline std::atomic<int> received = 0;
  std::array<struct sigaction, kSignals.size()> before_{};
};

}  // namespace

std::string current_folder() {
  const auto folder = real_path(".");
  if (!folder) throw UserError("the current folder no longer exists");
  return *folder;
}

bool exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

bool is_folder(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (realpath(path.c_str(), buffer.data()) == nullptr) return std::nullopt;
  return buffer.data();
}

std::string too_large_problem() { return fmt::format("is larger than {} MiB", limits::kFileBytes >> 20); }

std::string last_problem() {
  if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return "";
  return fmt::format("cannot be read: {}", std::strerror(errno));
}

Contents read_bytes(const std::string& path, Links links) {
  const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | (links == Links::Refuse ? O_NOFOLLOW : 0);
  const Descriptor file(open(path.c_str(), flags));
  if (!file) return failure();
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return failure();
  if (S_ISDIR(status.st_mode)) return {};
  if (!S_ISREG(status.st_mode)) return {std::nullopt, "is not a regular file"};
  if (static_cast<size_t>(status.st_size) > limits::kFileBytes) return {std::nullopt, too_large_problem()};
  std::string bytes(static_cast<size_t>(status.st_size), '\0');
  size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return failure();
    if (count > 0) filled += static_cast<size_t>(count);
  }
  bytes.resize(filled);
  return {std::move(bytes), ""};
}

SourcePtr read_source(const std::string& path, std::string_view name) {
  Contents contents = read_bytes(path);
  if (contents.bytes) return decode_source(name, std::move(*contents.bytes));
  return contents.problem.empty() ? nullptr : unreadable_source(name, std::move(contents.problem));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

void write_atomically(const std::string& path, std::string_view bytes) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))
    return replace_file(path, [&](int file) { return write_all(file, bytes) && fsync(file) == 0; });
  const Descriptor device(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!device || !write_all(device.get(), bytes)) fail_to_write(path, errno);
}

void replace_file(const std::string& path, const std::function<bool(int)>& fill) {
  struct stat status{};
  const bool existed = stat(path.c_str(), &status) == 0;
  if (existed && !S_ISREG(status.st_mode)) fail_to_write(path, EINVAL);
  const std::string target = real_path(path).value_or(path);
  make_folders(paths::parent(target));
  const std::string temporary = fmt::format("{}.{}.tmp", target, getpid());
  const SignalsHeld held;
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_to_write(path, errno);
  const bool written = (!existed || fchmod(file.get(), status.st_mode & 07777) == 0) && fill(file.get()) &&
                       rename(temporary.c_str(), target.c_str()) == 0;
  if (written) return;
  const int error = errno;
  unlink(temporary.c_str());
  fail_to_write(path, error);
}

}  // namespace pipelint::disk
