#include "recorder/sources/events/running_machine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/program_files.h"
#include "recorder/machine/slab_caches.h"
#include "recorder/sources/events/counters.h"

namespace kreel::recorder {

bool RunningMachine::has_event(std::string_view name) {
  if (name.find(':') != std::string_view::npos) return tracefs_.has_event(name);
  const auto counter = find_counter(name);
  return counter && can_sample(*counter);
}

bool RunningMachine::has_field(std::string_view tracepoint, std::string_view field) {
  return tracefs_.has_event(tracepoint) && tracefs_.format(tracepoint).type.find_field(field) != nullptr;
}

bool RunningMachine::can_write(std::string_view tracefs_file) {
  const std::string path = fmt::format("{}/{}", tracefs_.root(), tracefs_file);
  return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

KernelVersion RunningMachine::kernel_version() { return KernelVersion::parse(kernel_release()); }

std::string RunningMachine::architecture() { return recorder::architecture(); }

Processor RunningMachine::processor() {
  Processor processor;
  for_each_line("/proc/cpuinfo", [&](std::string_view line) {
    const std::string_view key = trim(line.substr(0, line.find(':')));
    const std::string_view value = trim(line.substr(line.find(':') + 1));
    if (key == "vendor_id") processor.vendor = value;
    if (key == "cpu family") processor.family = to_integer<uint32_t>(value).value_or(0);
    if (key == "model") processor.model = to_integer<uint32_t>(value).value_or(0);
  });
  return processor;
}

std::optional<uint64_t> RunningMachine::symbol_address(std::string_view name) {
  symbols_.load();
  return symbols_.address_of(name);
}

std::vector<SlabCache> RunningMachine::slab_caches() {
  std::vector<SlabCache> caches;
  for (SlabUse& use : SlabReader().read()) caches.push_back({std::move(use.name), use.object_bytes});
  return caches;
}

std::vector<std::string> RunningMachine::program_files(const std::optional<std::string>& extra) {
  ProgramFiles files;
  if (extra) files.add_file(*extra);
  files.add_command(request_.command);
  if (target_.is_command || !target_.follows_threads()) {
    files.add_system_libc();
  } else {
    for (const Pid pid : target_.processes()) files.add_process(pid);
  }
  if (target_.cgroup) {
    for_each_line(
        fmt::format("/proc/self/fd/{}/cgroup.procs", target_.cgroup.get()),
        [&](std::string_view line) { files.add_process(Pid{to_integer<int32_t>(line).value_or(0)}); });
  }
  return files.paths();
}

std::vector<UserFunction> RunningMachine::functions(const std::string& binary,
                                                    const std::function<bool(std::string_view)>& is_wanted) {
  return ElfFile(binary).functions(is_wanted);
}

FunctionBody RunningMachine::follow_function(const std::string& binary, uint64_t offset) {
  return ElfFile(binary).follow(offset);
}

}  // namespace kreel::recorder
