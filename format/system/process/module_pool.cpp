#include "format/system/process/module_pool.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace kreel {
namespace {

size_t memory_of(const Module& module) { return 2 * sizeof(Module) + module.name.size(); }

}  // namespace

// A kernel has one vDSO for each word size, and only a 32-bit process maps it below 4 GiB. On ARM, such a
// process may have only [sigpage].
bool shows_32_bit_program(const MappedFile& file) {
  return (file.path == "[vdso]" || file.path == "[sigpage]") && file.end <= uint64_t{1} << 32;
}

bool is_anonymous(const MappedFile& file) {
  constexpr std::array<std::string_view, 8> kPrefixes{"//anon", "[anon",   "[heap]",         "[stack",
                                                      "/SYSV",  "/memfd:", "/anon_hugepage", "/dev/zero"};
  return file.path.empty() ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return file.path.starts_with(prefix); });
}

Module module_of(const MappedFile& file, Pid pid, Time exec_time) {
  constexpr std::string_view kDeleted = " (deleted)";
  std::string path = file.path;
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  if (path == "[vdso]")
    return {make_module_key(shows_32_bit_program(file) ? "vdso 32" : "vdso 64"), ModuleKind::vdso, path};
  if (!file.build_id.empty()) return {make_module_key(file.build_id), ModuleKind::file, path, file.build_id};
  if (is_anonymous(file)) {
    return {make_module_key(fmt::format("jit {} {}", raw(pid), to_ns(exec_time))), ModuleKind::jit,
            fmt::format("/tmp/perf-{}.map", raw(pid))};
  }
  return {make_module_key(fmt::format("file {} {} {}", file.device, file.inode, path)), ModuleKind::file,
          path};
}

Mapping ModulePool::mapping_for(const MappedFile& file, Pid pid, Time exec_time) {
  Module module = module_of(file, pid, exec_time);
  std::shared_ptr<const Module>& shared = modules_[module.key];
  // A copy of a file under another path has the same key, but keeps its own name.
  if (shared == nullptr || shared->name != module.name) {
    memory_ += memory_of(module) - (shared == nullptr ? 0 : memory_of(*shared));
    shared = std::make_shared<const Module>(std::move(module));
  }
  return {file.start, file.end, shared->kind == ModuleKind::jit ? file.start : file.offset, shared};
}

void ModulePool::sweep() {
  if (modules_.size() < sweep_at_) return;
  absl::erase_if(modules_, [&](const auto& entry) {
    const bool is_unused = entry.second.use_count() == 1;
    if (is_unused) memory_ -= memory_of(*entry.second);
    return is_unused;
  });
  sweep_at_ = modules_.size() + modules_.size() / 4 + 64;
}

}  // namespace kreel
