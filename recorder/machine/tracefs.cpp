#include "recorder/machine/tracefs.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/file.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {
namespace {

constexpr const char* kUsualPlace = "/sys/kernel/tracing";

bool is_readable(const std::string& path) { return faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0; }

std::string find_or_mount() {
  std::vector<std::string> places = find_mounts("tracefs");
  const bool is_mounted = !places.empty();
  places.insert(places.end(), {kUsualPlace, "/sys/kernel/debug/tracing"});
  const auto usable =
      std::ranges::find_if(places, [](auto& place) { return is_readable(place + "/events"); });
  if (usable != places.end()) return *usable;
  if (is_mounted) {
    throw Error(
        fmt::format("no permission to read tracefs at {0}; run as root, or let a group of yours read it "
                    "with 'sudo mount -o remount,gid=GROUP,mode=750 {0}'",
                    places.front()));
  }
  if (mount("tracefs", kUsualPlace, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0)
    return kUsualPlace;
  const int code = errno;
  if (code == EBUSY && is_readable(fmt::format("{}/events", kUsualPlace))) return kUsualPlace;
  if (code == ENODEV || code == ENOENT) {
    throw Error("this kernel has no tracefs, so no tracepoints; counters such as cpu-clock still work");
  }
  throw Error(
      fmt::format("no permission to mount tracefs, which lists the tracepoints; run as root, or first "
                  "run 'sudo mount -t tracefs tracefs {}'",
                  kUsualPlace));
}

bool is_recorders_probe(std::string_view name) {
  return name.starts_with(kProbeGroupPrefix) && name.size() > kProbeGroupPrefix.size() &&
         absl::ascii_isdigit(name[kProbeGroupPrefix.size()]);
}

}  // namespace

const std::string& Tracefs::root() {
  if (root_.empty()) root_ = find_or_mount();
  return root_;
}

bool Tracefs::is_available() {
  try {
    root();
    return true;
  } catch (const Error&) {
    return false;
  }
}

const std::vector<std::string>& Tracefs::event_names() {
  if (!names_.empty()) return names_;
  const std::string path = root() + "/available_events";
  const bool was_read = for_each_line(path, [&](std::string_view name) {
    if (!is_recorders_probe(name)) names_.emplace_back(name);
  });
  if (!was_read) throw SystemError("cannot read " + path);
  std::ranges::sort(names_);
  return names_;
}

std::string Tracefs::format_path(std::string_view name) {
  std::string folder(name);
  std::ranges::replace(folder, ':', '/');
  return fmt::format("{}/events/{}/format", root(), folder);
}

bool Tracefs::has_event(std::string_view name) {
  return faccessat(AT_FDCWD, format_path(name).c_str(), F_OK, AT_EACCESS) == 0;
}

EventFormat Tracefs::format(std::string_view name) {
  const std::string path = format_path(name);
  const auto text = try_read_file(path);
  if (!text) throw SystemError("cannot read " + path);
  return parse_event_format(name.substr(0, name.find(':')), *text);
}

}  // namespace kreel::recorder
