#include "analyzer/report/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

#include "format/base/error.h"
#include "format/base/ids.h"
#include "format/frame/frame.h"

namespace kreel {
namespace {

std::optional<struct stat> status_of(const std::string& path, int standard_fd) {
  struct stat status{};
  const int result = path == "-" ? ::fstat(standard_fd, &status) : ::stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

}  // namespace

void refuse_to_replace(const std::string& path, const std::string& input) {
  const auto existing = status_of(path, STDOUT_FILENO);
  if (!existing || !S_ISREG(existing->st_mode)) return;
  const auto check = [&](const std::string& part) {
    const auto source = status_of(part, STDIN_FILENO);
    if (source && existing->st_dev == source->st_dev && existing->st_ino == source->st_ino) {
      throw UsageError((path == "-" ? "standard output" : path) +
                       " is the trace being read; name another file for the output");
    }
    return source.has_value();
  };
  if (!check(input) || !check(input + "/data")) return;
  for (size_t number = 0; check(input + "/data." + std::to_string(number));) ++number;
}

OutputFile::OutputFile(const std::string& path, const std::string& input, mode_t mode)
    : name_(path == "-" ? "standard output" : path), target_(path) {
  if (path.empty()) throw UsageError("the output's name is empty");
  const auto existing = status_of(path, STDOUT_FILENO);
  const bool is_file = existing && S_ISREG(existing->st_mode);
  refuse_to_replace(path, input);
  if (path == "-") {
    fd_.reset(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (existing && !is_file) {
    fd_ = open_file(path, O_WRONLY);
  } else {
    std::array<char, PATH_MAX> resolved{};
    if (is_file && ::realpath(path.c_str(), resolved.data()) != nullptr) target_ = resolved.data();
    temporary_ =
        target_.substr(0, target_.rfind('/') + 1) + ".kreel-" + std::to_string(raw(random_trace_id()));
    fd_.reset(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  }
  if (!fd_) throw SystemError("cannot write " + name_);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (::close(fd_.release()) != 0 || ::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw SystemError("cannot write " + name_);
  }
  temporary_.clear();
}

}  // namespace kreel
