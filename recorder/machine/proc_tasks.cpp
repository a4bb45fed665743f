#include "recorder/machine/proc_tasks.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/process/address_history.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/task_stat.h"

namespace kreel {
namespace {

template <typename Id>
std::vector<Id> list_ids(const std::string& folder) {
  std::vector<Id> ids;
  for (const std::string& name : list_folder(folder)) {
    if (const auto id = to_integer<int32_t>(name)) ids.push_back(Id{*id});
  }
  return ids;
}

std::string thread_file(Pid pid, Tid tid, std::string_view name) {
  return fmt::format("/proc/{}/task/{}/{}", raw(pid), raw(tid), name);
}

// The first word after `key` in a `status` file. The kernel escapes line feeds in the name, so a key is safe.
std::string_view status_value(std::string_view status, std::string_view key) {
  const size_t place = status.find(fmt::format("\n{}:", key));
  if (place == std::string_view::npos) return {};
  status.remove_prefix(place + key.size() + 2);
  return take_word(status);
}

uint64_t count_switches(std::string_view status) {
  return to_integer<uint64_t>(status_value(status, "voluntary_ctxt_switches")).value_or(0) +
         to_integer<uint64_t>(status_value(status, "nonvoluntary_ctxt_switches")).value_or(0);
}

std::pair<uint64_t, uint64_t> hex_pair(std::string_view text, char separator) {
  const size_t middle = text.find(separator);
  return {to_integer<uint64_t>(text.substr(0, middle), 16).value_or(0),
          to_integer<uint64_t>(text.substr(middle + 1), 16).value_or(0)};
}

}  // namespace

std::vector<Pid> list_processes() { return list_ids<Pid>("/proc"); }

std::vector<Tid> list_threads(Pid pid) { return list_ids<Tid>(fmt::format("/proc/{}/task", raw(pid))); }

std::optional<Pid> process_of(Tid tid) {
  const std::string status = try_read_file(fmt::format("/proc/{}/status", raw(tid))).value_or("");
  const auto pid = to_integer<int32_t>(status_value(status, "Tgid"));
  return pid ? std::optional(Pid{*pid}) : std::nullopt;
}

std::optional<ThreadStatus> read_thread(Pid pid, Tid tid) {
  constexpr uint64_t kWorkqueueWorker = 0x20;  // PF_WQ_WORKER
  const Time time = now();
  const TaskStat stat(thread_file(pid, tid, "stat"));
  if (!stat.exists()) return std::nullopt;
  std::string_view name = stat.name();
  // /proc adds what a worker is doing to its name: "kworker/0:1-events". Tracepoints do not.
  if ((stat[StatField::flags] & kWorkqueueWorker) != 0)
    name = name.substr(0, name.find_first_of("-+", name.find(':')));
  return ThreadStatus{time,       pid,         tid, Pid{static_cast<int32_t>(stat[StatField::parent])},
                      Comm(name), stat.state()};
}

std::optional<ThreadStatus> read_thread_in_full(Pid pid, Tid tid) {
  auto thread = read_thread(pid, tid);
  const std::string path = thread_file(pid, tid, "status");
  const std::string status = try_read_file(path).value_or("");
  const std::string_view state = status_value(status, "State");
  if (!thread || state.empty()) return std::nullopt;
  thread->state = state.front();
  thread->switches = count_switches(status);
  if (thread->state != 'D') return thread;
  for_each_line(thread_file(pid, tid, "stack"), [&](std::string_view line) {
    take_word(line);
    thread->stack.emplace_back(trim(line));
  });
  // If it ran meanwhile, the stack may be of another sleep.
  if (count_switches(try_read_file(path).value_or("")) != thread->switches) thread->stack.clear();
  return thread;
}

std::vector<MappedFile> MappingReader::read(Pid pid, bool with_build_ids) {
  std::vector<MappedFile> files;
  for_each_line(fmt::format("/proc/{}/maps", raw(pid)), [&](std::string_view line) {
    const auto [start, end] = hex_pair(take_word(line), '-');
    if (take_word(line).find('x') == std::string_view::npos) return;
    if (files.size() >= AddressHistory::kMaxMappings) return;
    MappedFile file{start, end, to_integer<uint64_t>(take_word(line), 16).value_or(0)};
    const auto [high, low] = hex_pair(take_word(line), ':');
    file.device = makedev(static_cast<unsigned>(high), static_cast<unsigned>(low));
    file.inode = to_integer<uint64_t>(take_word(line)).value_or(0);
    file.path = trim(line);
    if (with_build_ids && file.inode != 0) file.build_id = build_id(pid, file);
    files.push_back(std::move(file));
  });
  return files;
}

const std::string& MappingReader::build_id(Pid pid, const MappedFile& file) {
  const auto [entry, is_new] = build_ids_.try_emplace({file.device, file.inode});
  if (!is_new) return entry->second;
  // map_files reaches the very file, deleted or not, but needs privilege. A path may lead to a newer one.
  std::string path = fmt::format("/proc/{}/map_files/{:x}-{:x}", raw(pid), file.start, file.end);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    path = fmt::format("/proc/{}/root{}", raw(pid), file.path);
    if (stat(path.c_str(), &status) != 0 || status.st_ino != file.inode) return entry->second;
  }
  try {
    entry->second = ElfFile(path).build_id();
  } catch (const Error&) {
    // Generated code can be mapped from any file; it is then known by its inode.
  }
  return entry->second;
}

}  // namespace kreel
