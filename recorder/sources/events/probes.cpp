#include "recorder/sources/events/probes.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "format/base/strings.h"
#include "recorder/log/messages.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/proc_tasks.h"
#include "recorder/sources/events/return_probes.h"

namespace kreel::recorder {
namespace {

// How many calls of a function may be waiting to return. The kernel's default, a few for each CPU, is soon
// used up by a function that sleeps.
constexpr int kPendingReturns = 512;

// Returns the error code. Opening the list with O_TRUNC would remove everybody's probes.
int send_command(const std::string& list, const std::string& command) {
  const UniqueFd fd(open(list.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  return fd && write(fd.get(), command.data(), command.size()) >= 0 ? 0 : errno;
}

std::string_view function_of(const EventSelector& selector) {
  return std::string_view(selector.name).substr(selector.name.find(':') + 1);
}

Error refusal(const EventSelector& selector, const std::string& message) {
  return Error(fmt::format("cannot record {}: {}", selector.name, message));
}

// The "+0x10" of "malloc+0x10", or an offset in the file given in place of a name.
uint64_t parse_offset(const EventSelector& selector, std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  const auto offset = to_integer<uint64_t>(text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  if (!offset) throw error_at(selector.source, selector.name_position, "expected an offset such as 0x10");
  return *offset;
}

void refuse_if_dangerous(const EventSelector& selector, const ElfFile& binary) {
  const std::string machine = architecture();
  const ReturnProbe probe{function_of(selector), binary.is_go(), machine,
                          KernelVersion::parse(kernel_release())};
  if (const auto danger = probe.danger()) {
    throw refusal(selector,
                  *danger +
                      ". Put uprobes on the entries of functions instead or, if the program does not "
                      "do that or you accept the risk, add --unsafe-return-probes");
  }
}

uint64_t find_user_function(const EventSelector& selector, bool allows_danger) {
  if (selector.binary.empty()) {
    throw error_at(
        selector.source, selector.name_position + selector.name.size(),
        fmt::format("a uprobe needs the file that holds the function, as in '{}@\"/usr/bin/program\"'",
                    selector.name));
  }
  const ElfFile binary(selector.binary);
  if (selector.kind == SelectorKind::uretprobe && !allows_danger) refuse_if_dangerous(selector, binary);
  const std::string_view place = function_of(selector);
  if (place.starts_with("0x")) return parse_offset(selector, place);
  const std::string_view name = place.substr(0, place.find('+'));
  const auto function = binary.find_function(name);
  if (!function) {
    throw error_at(selector.source, selector.name_position + selector.name.size() - place.size(),
                   fmt::format("{} has no function '{}'{}", selector.binary, name,
                               did_you_mean(name, binary.function_names_like(name))));
  }
  if (function->is_indirect) {
    throw refusal(selector,
                  "it only chooses the code to run on this CPU (an IFUNC); probe that code instead");
  }
  return function->file_offset + (name == place ? 0 : parse_offset(selector, place.substr(name.size() + 1)));
}

}  // namespace

// A pid alone does not tell recorders in different pid namespaces apart.
Probes::Probes(Tracefs& tracefs)
    : tracefs_(tracefs), group_(fmt::format("{}{}", kProbeGroupPrefix, getpid())) {
  if (const uint64_t space = pid_namespace(); space != 0) group_ += fmt::format("_{}", space);
}

Probes::~Probes() {
  for (const Made& probe : made_) {
    const std::string command = fmt::format("-:{}/{}", group_, probe.name);
    if (const int code = send_command(probe.list, command); code != 0 && code != ENOENT) {
      warn(fmt::format("cannot remove a probe ({}); the next recording will, or run: echo '{}' >> {}",
                       std::strerror(code), command, probe.list));
    }
  }
}

std::string Probes::add(const EventSelector& selector, bool allows_danger) {
  if (const size_t glob = selector.name.find_first_of("*?"); glob != std::string::npos) {
    throw error_at(selector.source, selector.name_position + glob,
                   "a probe is placed on one function; globs choose among probes only at replay");
  }
  const bool is_return = selector.kind == SelectorKind::kretprobe || selector.kind == SelectorKind::uretprobe;
  // kprobe_profile lists names without their groups, so the name must be unique by itself.
  const std::string name = fmt::format("{}_{}", group_, made_.size());
  std::string kind = is_return ? "r" : "p";
  std::string place(function_of(selector));
  UniqueFd binary;
  if (selector.is_uprobe()) {
    const uint64_t offset = find_user_function(selector, allows_danger);
    std::string path = selector.binary;
    // The kernel's parser splits at blanks, stops at '#', and needs a '/' to see a path.
    if (path.find_first_of(" \t\n\r#") != std::string::npos || !path.starts_with('/')) {
      binary = open_file(path, O_RDONLY);
      path = fmt::format("/proc/self/fd/{}", binary.get());
    }
    place = fmt::format("{}:0x{:x}", path, offset);
  } else if (is_return) {
    kind += std::to_string(kPendingReturns);
  }
  const std::string command =
      fmt::format("{}:{}/{} {} {}", kind, group_, name, place, join(selector.fetch_arguments, " "));
  if (command.find('\n') != std::string::npos) throw UsageError("a fetch argument cannot hold a line break");
  const std::string list = tracefs_.root() + (selector.is_uprobe() ? "/uprobe_events" : "/kprobe_events");
  if (access(list.c_str(), F_OK) != 0) {
    throw refusal(selector,
                  fmt::format("this kernel was built without {}",
                              selector.is_uprobe() ? "CONFIG_UPROBE_EVENTS" : "CONFIG_KPROBE_EVENTS"));
  }
  if (const int code = send_command(list, command); code != 0) {
    throw refusal(selector, explain_refusal(selector, name, code));
  }
  made_.push_back({list, name});
  if (!selector.is_uprobe()) profile_path_ = tracefs_.root() + "/kprobe_profile";
  return fmt::format("{}:{}", group_, name);
}

std::string Probes::explain_refusal(const EventSelector& selector, const std::string& name, int code) {
  if (code == EACCES || code == EPERM) return "no permission to add probes; run as root";
  if (code == ENOENT && !selector.is_uprobe()) {
    return fmt::format("the kernel has no function '{}'; it may have been inlined (see /proc/kallsyms)",
                       function_of(selector));
  }
  // An entry of the kernel's log is three lines: the reason, the command, and a caret under the place.
  const std::string log = try_read_file(tracefs_.root() + "/error_log").value_or("");
  const std::vector<std::string_view> lines = split(log, '\n');
  for (size_t end = lines.size(); end >= 3; --end) {
    const std::string_view reason = lines[end - 3], command = lines[end - 2];
    const size_t mark = reason.find("error: ");
    if (mark == std::string_view::npos || command.find("/" + name + " ") == std::string_view::npos) continue;
    return fmt::format("the kernel says: {}\n{}\n{}", reason.substr(mark + 7), command, lines[end - 1]);
  }
  return fmt::format("the kernel refused the probe ({}); check the function and the fetch arguments",
                     std::strerror(code));
}

bool Probes::is_stale(std::string_view group) const {
  if (!group.starts_with(kProbeGroupPrefix)) return false;
  const std::vector<std::string_view> parts = split(group.substr(kProbeGroupPrefix.size()), '_');
  if (parts.empty() || parts.size() > 2) return false;
  const auto pid = to_integer<int32_t>(parts[0]);
  const auto space = parts.size() == 2 ? to_integer<uint64_t>(parts[1]) : 0;
  if (!pid || *pid <= 0 || !space) return false;
  // A recorder in another pid namespace cannot be checked, but the kernel refuses to remove probes in use.
  if (*space != pid_namespace() || *pid == getpid()) return true;
  if (kill(*pid, 0) != 0) return errno == ESRCH;
  const auto owner = proc_shows_our_pids() ? read_thread(Pid{*pid}, Tid{*pid}) : std::nullopt;
  return owner && (owner->state == 'Z' || !owner->comm.view().starts_with("kreel"));
}

void Probes::remove_stale() {
  for (const char* file : {"/kprobe_events", "/uprobe_events"}) {
    const std::string list = tracefs_.root() + file;
    const std::string text = try_read_file(list).value_or("");
    // "p:group/name place arguments"
    for (std::string_view line : split(text, '\n')) {
      const std::string_view word = take_word(line), probe = word.substr(word.find(':') + 1);
      const std::string_view group = probe.substr(0, probe.find('/')),
                             name = probe.substr(probe.find('/') + 1);
      if (name.starts_with(group) && is_stale(group)) send_command(list, fmt::format("-:{}", probe));
    }
  }
}

absl::flat_hash_map<std::string, uint64_t> Probes::read_misses() const {
  absl::flat_hash_map<std::string, uint64_t> misses;
  if (profile_path_.empty()) return misses;
  // "name hits misses"
  for_each_line(profile_path_, [&](std::string_view line) {
    const std::string_view name = take_word(line);
    take_word(line);
    if (name.starts_with(group_ + "_")) {
      misses[fmt::format("{}:{}", group_, name)] = to_integer<uint64_t>(take_word(line)).value_or(0);
    }
  });
  return misses;
}

}  // namespace kreel::recorder
