#include "recorder/machine/module_watch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "format/base/strings.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {

std::optional<uint64_t> ModuleWatch::count_events() {
  if (!has_looked_) counter_.reset(open("/sys/kernel/uevent_seqnum", O_RDONLY | O_CLOEXEC));
  std::array<char, 32> text;
  const ssize_t size = pread(counter_.get(), text.data(), text.size(), 0);
  return size > 0 ? to_integer<uint64_t>(trim({text.data(), static_cast<size_t>(size)})) : std::nullopt;
}

ModuleWatch::Modules ModuleWatch::read_list() {
  Modules modules;
  is_unsettled_ = false;
  // "ext4 983040 1 - Live 0xffffffffc0400000 (E)"
  for_each_line(list_path_, [&](std::string_view line) {
    const std::string name(take_word(line));
    const uint64_t size = to_integer<uint64_t>(take_word(line)).value_or(0);
    take_word(line);
    take_word(line);
    is_unsettled_ |= take_word(line) != "Live";
    std::string_view address = take_word(line);
    address.remove_prefix(address.starts_with("0x") ? 2 : 0);
    const uint64_t start = to_integer<uint64_t>(address, 16).value_or(0);
    struct stat folder{};
    stat(("/sys/module/" + name).c_str(), &folder);
    if (start != 0) modules[name] = {start, start + size, folder.st_ino};
  });
  return modules;
}

bool ModuleWatch::look() {
  const std::optional<uint64_t> earlier = std::exchange(events_, count_events());
  const bool is_first = !std::exchange(has_looked_, true);
  if (!is_first && events_ && events_ == earlier && !is_unsettled_) return false;

  Modules now = read_list();
  const auto is_in = [](const Modules& modules, const Modules::value_type& module) {
    const auto found = modules.find(module.first);
    return found != modules.end() && found->second == module.second;
  };
  uint64_t explained = 0;
  for (const auto& module : modules_) {
    if (is_in(now, module)) continue;
    changes_.gone.push_back(module.second.start);
    ++explained;
  }
  for (const auto& module : now) {
    if (is_in(modules_, module)) continue;
    changes_.has_new = true;
    ++explained;
  }
  if (explained > 0 && events_ && earlier) changes_.may_hide_others |= *events_ - *earlier >= explained + 2;
  modules_ = std::move(now);
  return explained > 0;
}

bool ModuleWatch::look_for_starting() {
  // If there was a uevent, leave the change to look(), which is called between rounds.
  if (count_events() != events_) return false;
  Modules now = read_list();
  const size_t known = modules_.size();
  modules_.merge(now);
  return modules_.size() > known;
}

}  // namespace kreel::recorder
