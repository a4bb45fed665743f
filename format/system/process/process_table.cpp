#include "format/system/process/process_table.h"

#include <algorithm>

namespace kreel {
namespace {

// A task still runs after its exit record: it frees its memory and is switched out for the last time.
constexpr Duration kKeepAfterExit = std::chrono::seconds(5);
constexpr size_t kMaxDead = 2048;
// The cache of expanded address spaces gets 1/8 of the memory.
constexpr size_t kExpandedShare = 8;
// Remember one omitted process per 512 bytes of the limit. At about 10 bytes each, they take at most 2%.
constexpr size_t kBytesPerMissed = 512;

// With its key, and the overhead of the map and of the allocator.
size_t memory_of(const Cgroup& cgroup) { return cgroup.memory() + cgroup.path().size() + 128; }

}  // namespace

Task ProcessTable::fork(Time time, Pid pid, Tid tid, Pid parent_pid, Tid parent_tid) {
  Task child = task_at(time, parent_pid, parent_tid);
  child = {pid, tid, time, child.comm, child.is_32_bit, child.cgroup};
  set_task(time, child);
  if (pid == parent_pid) return child;
  const auto parent = processes_.find(parent_pid);
  const auto layout = parent != processes_.end() ? parent->second.mappings.at(kEndOfTime, layouts_) : nullptr;
  change_mappings(pid, [&](Process& process) {
    process.exec_time = time;
    process.mappings.replace(time, layout);
  });
  return child;
}

Task ProcessTable::rename(Time time, Pid pid, Tid tid, Comm comm) {
  Task task = task_at(time, pid, tid);
  task.comm = comm;
  set_task(time, task);
  return task;
}

Task ProcessTable::exec(Time time, Pid pid, Tid tid, Comm comm) {
  // When a secondary thread calls exec, the main thread exits and the caller takes over its tid. No record
  // reports that the caller's old tid is gone.
  if (const auto first = threads_.find(tid); first != threads_.end() && first->second.exit != kEndOfTime) {
    for (auto& [other, thread] : threads_) {
      if (thread.now.task.pid == pid) mark_dead(time, thread);
    }
  }
  const Task& before = task_at(time, pid, tid);
  const Task task{pid, tid, before.birth, comm, false, before.cgroup};
  set_task(time, task);
  change_mappings(pid, [&](Process& process) {
    process.exec_time = time;
    process.mappings.replace(time, nullptr);
  });
  return task;
}

Task ProcessTable::exit(Time time, Pid pid, Tid tid) {
  if (const auto found = threads_.find(tid); found != threads_.end()) mark_dead(time, found->second);
  if (raw(pid) == raw(tid)) missed_processes_.erase(pid);
  return task_at(time, pid, tid);
}

Mapping ProcessTable::map(Time time, Pid pid, const MappedFile& file) {
  const auto found = processes_.find(pid);
  Mapping mapping =
      modules_.mapping_for(file, pid, found != processes_.end() ? found->second.exec_time : time);
  if (file.start >= file.end) return mapping;
  // If the new mapping does not fit, drop the old ones too: it may replace them, making their names wrong.
  const bool fits = has_room();
  if (!fits) ++missed_;
  change_mappings(pid, [&](Process& process) {
    if (fits) return process.mappings.map(time, mapping);
    if (const auto& layout = process.mappings.at(time, layouts_)) missed_ += layout->size();
    process.mappings.replace(time, nullptr);
  });
  return mapping;
}

void ProcessTable::mark_32_bit(Time time, Pid pid, Tid tid) {
  Task task = task_at(time, pid, tid);
  if (!std::exchange(task.is_32_bit, true)) set_task(time, task);
}

const Cgroup* ProcessTable::find_cgroup(std::string_view path) const {
  const auto found = cgroups_.find(path);
  return found != cgroups_.end() ? &found->second : nullptr;
}

const Cgroup* ProcessTable::add_cgroup(Cgroup cgroup) {
  if (!has_room()) {
    ++missed_;
    return nullptr;
  }
  std::string path = cgroup.path();
  const auto [entry, is_new] = cgroups_.try_emplace(std::move(path), std::move(cgroup));
  if (is_new) cgroup_memory_ += memory_of(entry->second);
  return &entry->second;
}

void ProcessTable::move(Time time, Tid tid, const Cgroup* cgroup) {
  const auto found = threads_.find(tid);
  if (found == threads_.end() || found->second.exit != kEndOfTime) return;
  Version& now = found->second.now;
  if (now.since > time || now.task.cgroup == cgroup) return;
  Task task = now.task;
  task.cgroup = cgroup;
  now.since == time ? void(now.task = task) : set_task(time, task);
}

void ProcessTable::restate_task(Time time, Pid pid, Tid tid, Comm comm, bool is_32_bit) {
  if (const auto found = threads_.find(tid); found != threads_.end()) {
    const Thread& thread = found->second;
    const Task& known = thread.now.task;
    if (thread.now.since > time || (known.pid == pid && thread.exit != kEndOfTime)) return;
    if (known.pid == pid && known.comm == comm && known.is_32_bit == is_32_bit) return;
  }
  const Task& before = task_at(time, pid, tid);
  set_task(time, {pid, tid, before.birth, comm, is_32_bit, before.cgroup});
}

std::vector<Mapping> ProcessTable::restate_mappings(Time time, Pid pid, std::span<const MappedFile> files) {
  const auto found = processes_.find(pid);
  if (found == processes_.end() || found->second.mappings.last_change() > time) return {};
  if (!has_room()) {
    if (found->second.mappings.at(time, layouts_) == nullptr) missed_ += files.size();
    return {};
  }
  std::vector<Mapping> mappings;
  for (const MappedFile& file : files)
    mappings.push_back(modules_.mapping_for(file, pid, found->second.exec_time));
  std::vector<const Mapping*> added;
  for (const Mapping& mapping : mappings) {
    if (mapping.start < mapping.end) added.push_back(&mapping);
  }
  change_mappings(pid,
                  [&](Process& process) { process.mappings.replace(time, layouts_.make(nullptr, added)); });
  return mappings;
}

void ProcessTable::exit_unless(Time time, const std::function<bool(Tid)>& is_alive) {
  for (auto& [tid, thread] : threads_) {
    if (thread.exit == kEndOfTime && !is_alive(tid)) mark_dead(time, thread);
  }
}

const Task& ProcessTable::task_at(Time time, Pid pid, Tid tid) {
  if (last_thread_ == nullptr || last_thread_->now.task.tid != tid) {
    const auto found = threads_.find(tid);
    last_thread_ = found != threads_.end() ? &found->second : nullptr;
  }
  if (last_thread_ != nullptr) {
    const Thread& thread = *last_thread_;
    const Version* version = &thread.now;
    for (size_t i = thread.past.size(); i > 0 && version->since > time; --i) version = &thread.past[i - 1];
    if (version->since <= time && (version->task.pid == pid || pid == Pid::unknown)) return version->task;
  }
  unknown_task_ = {pid, tid};
  return unknown_task_;
}

const AddressSpace* ProcessTable::space_at(Time time, Pid pid) {
  const auto found = processes_.find(pid);
  if (found == processes_.end()) return nullptr;
  return &layouts_.expand(found->second.mappings.at(time, layouts_).get(), max_memory_ / kExpandedShare);
}

void ProcessTable::visit_living(const std::function<void(const Task&)>& visit) const {
  for (const auto& [tid, thread] : threads_) {
    if (thread.exit == kEndOfTime) visit(thread.now.task);
  }
}

bool ProcessTable::has_exited(Tid tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() && found->second.exit != kEndOfTime;
}

TimeRange ProcessTable::unchanged_range(Time time, Pid pid, Tid tid) const {
  const auto process = processes_.find(pid);
  TimeRange range =
      process != processes_.end() ? process->second.mappings.unchanged_range(time) : TimeRange{};
  if (const auto thread = threads_.find(tid); thread != threads_.end()) {
    for (const Version& version : thread->second.past) stop_at_change(range, time, version.since);
    stop_at_change(range, time, thread->second.now.since);
  }
  return range;
}

void ProcessTable::forget_before(Time time) {
  forget_dead(time);
  absl::erase_if(threads_with_past_, [&](Tid tid) {
    const auto found = threads_.find(tid);
    if (found == threads_.end()) return true;
    std::vector<Version>& past = found->second.past;
    if (found->second.now.since <= time) {
      past = std::vector<Version>();
      return true;
    }
    const auto after = std::ranges::upper_bound(past, time, {}, &Version::since);
    if (after != past.begin()) past.erase(past.begin(), std::prev(after));
    return false;
  });
  absl::erase_if(changed_processes_, [&](Pid pid) {
    Process& process = processes_.at(pid);
    mapping_memory_ -= process.mappings.memory();
    if (process.threads == 0) return processes_.erase(pid) > 0;
    const bool has_past = process.mappings.forget_before(time, layouts_);
    mapping_memory_ += process.mappings.memory();
    return !has_past;
  });
  modules_.sweep();
  forget_empty_cgroups();
}

// This visits every thread, so it waits until enough cgroups have been added to pay for that.
void ProcessTable::forget_empty_cgroups() {
  if (cgroups_.size() < cgroups_after_sweep_ + 16 + threads_.size() / 128) return;
  absl::flat_hash_set<const Cgroup*> used;
  for (const auto& [tid, thread] : threads_) {
    used.insert(thread.now.task.cgroup);
    for (const Version& version : thread.past) used.insert(version.task.cgroup);
  }
  std::erase_if(cgroups_, [&](const auto& entry) {
    if (used.contains(&entry.second)) return false;
    cgroup_memory_ -= memory_of(entry.second);
    return true;
  });
  cgroups_after_sweep_ = cgroups_.size();
}

void ProcessTable::forget_dead(Time time) {
  for (; !deaths_.empty() && deaths_.front().time < time; deaths_.pop_front()) {
    const Death& death = deaths_.front();
    const bool is_crowded = deaths_.size() > kMaxDead || !has_spare_room();
    if (!is_crowded && time - death.time < kKeepAfterExit) break;
    const auto found = threads_.find(death.tid);
    if (found == threads_.end() || found->second.exit != death.time) continue;
    leave_process(found->second.now.task.pid);
    threads_.erase(found);
    last_thread_ = nullptr;
  }
}

size_t ProcessTable::memory() const { return kept_memory() + layouts_.expanded_memory(); }

size_t ProcessTable::kept_memory() const {
  constexpr size_t kPerEntry = 48;  // the allocator's header, and slots in the tables
  return threads_.size() * (sizeof(Thread) + kPerEntry) + processes_.size() * (sizeof(Process) + kPerEntry) +
         threads_with_past_.size() * (sizeof(Version) + kPerEntry) + mapping_memory_ + layouts_.memory() +
         modules_.memory() + cgroup_memory_;
}

bool ProcessTable::has_room() const { return kept_memory() < max_memory_ - max_memory_ / kExpandedShare; }

void ProcessTable::set_task(Time time, const Task& task) {
  const auto found = threads_.find(task.tid);
  if (found == threads_.end()) {
    if (!has_room()) {
      ++missed_;
      if (missed_processes_.size() < max_memory_ / kBytesPerMissed) missed_processes_.insert(task.pid);
      return;
    }
    missed_processes_.erase(task.pid);
    threads_[task.tid].now = {task, time};
  } else {
    Thread& thread = found->second;
    leave_process(thread.now.task.pid);
    thread.past.push_back(thread.now);
    threads_with_past_.insert(task.tid);
    thread.now = {task, time};
    thread.exit = kEndOfTime;
  }
  ++processes_[task.pid].threads;
}

void ProcessTable::leave_process(Pid pid) {
  if (--processes_.at(pid).threads == 0) changed_processes_.insert(pid);
}

void ProcessTable::mark_dead(Time time, Thread& thread) {
  if (thread.exit != kEndOfTime) return;
  thread.exit = time;
  deaths_.push_back({thread.now.task.tid, time});
}

template <typename Change>
void ProcessTable::change_mappings(Pid pid, Change change) {
  const auto found = processes_.find(pid);
  if (found == processes_.end()) return;
  mapping_memory_ -= found->second.mappings.memory();
  change(found->second);
  mapping_memory_ += found->second.mappings.memory();
  changed_processes_.insert(pid);
}

}  // namespace kreel
