#include "analyzer/render/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "format/base/error.h"
#include "format/base/ids.h"
#include "format/base/strings.h"
#include "format/file/frames/frame.h"

namespace kreel::analyzer {
namespace {

constexpr std::string_view kOwnDescriptors = "/proc/self/fd/";

std::optional<struct stat> status_of(const std::string& path, int standard_fd) {
  struct stat status{};
  const int result = path == "-" ? ::fstat(standard_fd, &status) : ::stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// The descriptor that the path names. The shell may be appending to it, so never replace or reopen it.
std::optional<int> descriptor_named(std::string_view path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {std::string_view("/dev/fd/"), kOwnDescriptors}) {
    if (path.starts_with(folder)) return to_integer<int>(path.substr(folder.size()));
  }
  return std::nullopt;
}

// Programs and debug files are inputs too, and the replay keeps open those that it used. Descriptors that the
// process inherited are not close-on-exec, and are ignored.
void refuse_if_open_for_reading(const std::string& path) {
  struct stat target{};
  if (::stat(path.c_str(), &target) != 0) return;
  std::error_code without_proc;
  for (const auto& entry : std::filesystem::directory_iterator(kOwnDescriptors, without_proc)) {
    const int fd = to_integer<int>(entry.path().filename().native()).value_or(-1);
    if (struct stat held{}; ::fstat(fd, &held) != 0 || !is_same_file(held, target)) continue;
    if (::fcntl(fd, F_GETFD) == FD_CLOEXEC && (::fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
      throw UsageError(path + " is being read; name another file for the output");
  }
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string temporary_beside(const std::string& path) {
  return folder_of(path) + ".kreel-" + std::to_string(raw(random_trace_id()));
}

std::string path_of(const UniqueFd& file) {
  return std::string(kOwnDescriptors) + std::to_string(file.get());
}

// An O_TMPFILE, which disappears however the process ends. Fails if the file system lacks O_TMPFILE, or if
// /proc is missing, which commit() needs to link the file.
UniqueFd open_nameless_file(const std::string& folder, mode_t mode) {
  UniqueFd file(::open((folder + ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  return file && ::access(path_of(file).c_str(), F_OK) == 0 ? std::move(file) : UniqueFd();
}

class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void refuse_to_replace(const std::string& path, const std::string& input, std::string_view what) {
  const auto existing = status_of(path, STDOUT_FILENO);
  if (!existing || !(S_ISREG(existing->st_mode) || S_ISBLK(existing->st_mode))) return;
  const auto check = [&](const std::string& part) {
    const auto source = status_of(part, STDIN_FILENO);
    if (source && is_same_file(*existing, *source)) {
      throw UsageError((path == "-" ? "standard output" : path) + " is " + std::string(what) +
                       " being read; name another file for the output");
    }
    return source.has_value();
  };
  if (!check(input) || !check(input + "/data")) return;
  for (size_t number = 0; check(input + "/data." + std::to_string(number));) ++number;
}

OutputFile::OutputFile(const std::string& path, const std::string& input, mode_t mode)
    : name_(path == "-" ? "standard output" : path) {
  if (path.empty()) throw UsageError("the output's name is empty");
  refuse_to_replace(path, input);
  const auto existing = status_of(path, STDOUT_FILENO);
  if (const auto descriptor = descriptor_named(path)) {
    fd_.reset(::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
  } else if (existing && !S_ISREG(existing->st_mode)) {
    fd_ = open_file(path, O_WRONLY | O_NOCTTY);
  } else {
    if (struct stat link{}; !existing && ::lstat(path.c_str(), &link) == 0)
      throw Error(path + " is a link that leads to no file; remove it, or name the file itself");
    std::array<char, PATH_MAX> resolved{};
    target_ = existing && ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
    if (existing) mode &= existing->st_mode | S_IRWXU;
    fd_ = open_nameless_file(folder_of(target_), mode);
    if (!fd_) {
      temporary_ = temporary_beside(target_);
      fd_.reset(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    }
  }
  if (!fd_) throw SystemError("cannot write " + name_);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::commit() {
  if (target_.empty()) return;
  refuse_if_open_for_reading(target_);
  // linkat() cannot replace a file, so link to a temporary name and rename that.
  const SignalsHeld held;
  if (temporary_.empty()) {
    temporary_ = temporary_beside(target_);
    if (::linkat(AT_FDCWD, path_of(fd_).c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      throw SystemError("cannot write " + name_);
  }
  if (::close(fd_.release()) != 0 || ::rename(temporary_.c_str(), target_.c_str()) != 0)
    throw SystemError("cannot write " + name_);
  temporary_.clear();
  target_.clear();
}

}  // namespace kreel::analyzer
