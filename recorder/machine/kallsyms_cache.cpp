#include "recorder/machine/kallsyms_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "format/base/regular_file.h"
#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

// The copy must not show a recorder what the kernel would now hide from it.
bool shows_addresses(const std::string& kallsyms) {
  const UniqueFd file(open(kallsyms.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 2048> start{};
  const auto size = static_cast<size_t>(std::max<ssize_t>(read(file.get(), start.data(), start.size()), 0));
  return std::ranges::any_of(split({start.data(), size}, '\n'),
                             [](std::string_view line) { return parse_hex(take_word(line)) != 0; });
}

bool is_private(const struct stat& status) { return status.st_uid == 0 && (status.st_mode & 077) == 0; }

// Returns false, having visited nothing, unless the copy begins with `heading`.
bool read_copy(const std::string& path, const std::string& heading, const KallsymsCache::Visitor& visit) {
  const UniqueFd file = open_regular_file(path, O_NOFOLLOW);
  struct stat status{};
  std::string start(heading.size(), '\0');
  if (!file || fstat(file.get(), &status) != 0 || !is_private(status) ||
      read(file.get(), start.data(), start.size()) != std::ssize(start) || start != heading) {
    return false;
  }
  for_each_line(file, visit);
  return true;
}

// Writes a new copy, which gets its name only once it is whole. Any failure just leaves none.
class NewCopy {
 public:
  NewCopy(std::string path, std::string heading) : path_(std::move(path)), pending_(std::move(heading)) {
    const std::string folder = path_.substr(0, path_.rfind('/'));
    mkdir(folder.c_str(), 0700);
    if (struct stat status{}; stat(folder.c_str(), &status) == 0 && is_private(status))
      file_.reset(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  }

  void add(std::string_view line) {
    constexpr size_t kBlock = 64 << 10;
    pending_.append(line).push_back('\n');
    if (pending_.size() >= kBlock) flush();
  }

  void publish() {
    flush();
    if (!file_) return;
    unlink(path_.c_str());
    linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file_.get()).c_str(), AT_FDCWD, path_.c_str(),
           AT_SYMLINK_FOLLOW);
  }

 private:
  void flush() {
    if (file_ && write(file_.get(), pending_.data(), pending_.size()) != std::ssize(pending_)) file_.reset();
    pending_.clear();
  }

  std::string path_;
  std::string pending_;
  UniqueFd file_;
};

}  // namespace

void KallsymsCache::for_each_line(const Visitor& visit) const {
  const std::optional<std::string> boot = read_sysctl("kernel.random.boot_id");
  if (copy.empty() || geteuid() != 0 || !boot || !shows_addresses(kallsyms)) {
    recorder::for_each_line(kallsyms, visit);
    return;
  }
  const std::string heading = fmt::format("1 {} {}\n", *boot, modules);
  if (read_copy(copy, heading, visit)) return;
  NewCopy fresh(copy, heading);
  recorder::for_each_line(kallsyms, [&](std::string_view line) {
    if (visit(line)) fresh.add(line);
  });
  fresh.publish();
}

}  // namespace kreel::recorder
