#include "analyzer/models/syscalls/call_text.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/syscall_names.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// Calls, and the names of their arguments. A name that ends in "#" is shown in hex, and one that ends in "-"
// as a signed int. The calls in this table take the same arguments on all 64-bit architectures.
constexpr std::pair<std::string_view, std::string_view> kArguments[] = {
    {"read write getdents64", "fd- buf# count"},
    {"pread64 pwrite64", "fd- buf# count offset"},
    {"readv writev", "fd- iov# iovcnt"},
    {"preadv pwritev", "fd- iov# iovcnt offset"},
    {"open", "path# flags# mode#"},
    {"openat", "dirfd- path# flags# mode#"},
    {"close fsync fdatasync syncfs dup fchdir", "fd-"},
    {"stat lstat", "path# buf#"},
    {"fstat", "fd- buf#"},
    {"newfstatat", "dirfd- path# buf# flags#"},
    {"statx", "dirfd- path# flags# mask# buf#"},
    {"lseek", "fd- offset whence-"},
    {"ftruncate", "fd- length"},
    {"fallocate", "fd- mode# offset length"},
    {"sync_file_range", "fd- offset count flags#"},
    {"flock", "fd- operation#"},
    {"fcntl ioctl", "fd- command# argument#"},
    {"sendfile", "out_fd- in_fd- offset# count"},
    {"unlink rmdir chdir", "path#"},
    {"unlinkat", "dirfd- path# flags#"},
    {"rename", "from# to#"},
    {"mmap", "address# length protection# flags# fd- offset"},
    {"munmap", "address# length"},
    {"mprotect msync madvise", "address# length flags#"},
    {"mremap", "address# old_length length flags#"},
    {"brk", "address#"},
    {"futex", "address# operation# value- timeout#"},
    {"nanosleep", "time# remaining#"},
    {"clock_nanosleep", "clock- flags# time# remaining#"},
    {"poll", "fds# count timeout_ms-"},
    {"ppoll", "fds# count timeout#"},
    {"select pselect6", "count- reading# writing# errors# timeout#"},
    {"epoll_wait epoll_pwait", "epoll_fd- events# most- timeout_ms-"},
    {"epoll_ctl", "epoll_fd- operation- fd- event#"},
    {"socket", "domain- type# protocol-"},
    {"connect bind", "fd- address# length-"},
    {"accept accept4", "fd- address# length#"},
    {"listen", "fd- backlog-"},
    {"shutdown", "fd- how-"},
    {"sendto recvfrom", "fd- buf# count flags#"},
    {"sendmsg recvmsg", "fd- message# flags#"},
    {"setsockopt getsockopt", "fd- level- option- value#"},
    {"io_uring_enter", "fd- to_submit- min_complete- flags#"},
    {"execve", "path# argv# envp#"},
    {"wait4", "pid- status# options#"},
    {"kill", "pid- signal-"},
    {"tgkill", "pid- tid- signal-"},
    {"exit exit_group", "status-"},
    {"fork vfork getpid getppid gettid getuid geteuid sched_yield sync pause rt_sigreturn", ""},
};

std::string argument_text(char style, uint64_t value) {
  if (style == '#') return fmt::format("{:#x}", value);
  return std::to_string(style == '-' ? static_cast<int32_t>(value) : static_cast<int64_t>(value));
}

CallText describe_entry(const std::string& name, const Field& arguments, const Event& event) {
  const auto* known = std::ranges::find_if(
      kArguments, [&](const auto& entry) { return std::ranges::count(split(entry.first, ' '), name) > 0; });
  const std::vector<std::string_view> names =
      split(known != std::end(kArguments) && !event.task->is_32_bit ? known->second
                                                                    : "arg0# arg1# arg2# arg3# arg4# arg5#",
            ' ');
  CallText text;
  std::vector<std::string> parts;
  for (uint32_t i = 0; i < arguments.slot_count && i < names.size() && !names[i].empty(); ++i) {
    const std::string_view word = names[i];
    const auto& [argument, value] =
        text.fields.emplace_back(word.substr(0, word.find_first_of("#-")),
                                 argument_text(word.back(), event.record.element(arguments, i)));
    parts.push_back(fmt::format("{}={}", argument, value));
  }
  text.line = fmt::format("{}({})", name, join(parts, ", "));
  return text;
}

}  // namespace

std::optional<CallText> describe_call(const TraceInfo& info, const Event& event) {
  const EventType& type = *event.type;
  const Field* number = type.name.starts_with("raw_syscalls:") ? type.find_integer("id") : nullptr;
  if (number == nullptr) return std::nullopt;
  const std::string name = syscall_name(info, *event.task, event.record.signed_integer(*number));
  if (const Field* ret = type.find_integer("ret")) {
    const int64_t result = event.record.signed_integer(*ret);
    const std::string text = errno_of(result) != 0
                                 ? fmt::format("{} ({})", result, errno_name(info.architecture, -result))
                             : result > INT32_MAX ? fmt::format("{:#x}", result)
                                                  : std::to_string(result);
    return CallText{name + " = " + text, {{"result", text}}};
  }
  const Field* arguments = type.find_field("args");
  if (arguments == nullptr || arguments->holds_text()) return CallText{name};
  return describe_entry(name, *arguments, event);
}

}  // namespace kreel::analyzer
