#include "recorder/sources/events/running_machine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/host.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/machine/mapped_files.h"
#include "recorder/machine/slab_caches.h"
#include "recorder/sources/events/counters.h"

namespace kreel::recorder {
namespace {

// For a statically linked recorder, which has no C library among its own mappings.
std::optional<std::string> installed_libc() {
  const std::string machine = architecture();
  for (const std::string& path : {"/lib/" + machine + "-linux-gnu/libc.so.6", std::string("/lib64/libc.so.6"),
                                  std::string("/lib/libc.so.6"), "/lib/ld-musl-" + machine + ".so.1"}) {
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace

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

std::optional<std::string> RunningMachine::libc_path() {
  const std::vector<Pid> targets = target_.is_command ? std::vector<Pid>() : target_.processes();
  const Pid pid = targets.empty() ? Pid{getpid()} : targets.front();
  for (const MappedFile& file : read_mappings(pid)) {
    const std::string_view name = std::string_view(file.path).substr(file.path.rfind('/') + 1);
    if (!name.starts_with("libc.so") && !name.starts_with("libc-2") && !name.starts_with("ld-musl")) continue;
    if (targets.empty()) return file.path;
    // This path leads to the mapped file even in a container, or after an upgrade has replaced it.
    return path_of_mapping(process_folder(pid), file.start, file.end);
  }
  return targets.empty() ? installed_libc() : std::nullopt;
}

bool RunningMachine::has_function(const std::string& binary, std::string_view name) {
  const auto function = ElfFile(binary).find_function(name);
  return function && !function->is_indirect;
}

}  // namespace kreel::recorder
