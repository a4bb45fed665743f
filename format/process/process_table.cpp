#include "format/process/process_table.h"

#include <algorithm>

namespace kreel {
namespace {

// A task still runs after its exit record: it frees its memory and is switched out for the last time.
constexpr Duration kAfterlife = std::chrono::seconds(5);
constexpr size_t kMaxDead = 2048;

}  // namespace

Task ProcessTable::fork(Time time, Pid pid, Tid tid, Pid parent_pid, Tid parent_tid) {
  const Task child{pid, tid, time, task_at(time, parent_pid, parent_tid).comm};
  set_task(time, child);
  if (pid == parent_pid) return child;
  const auto parent = processes_.find(parent_pid);
  const Process* source = parent != processes_.end() && has_room() ? &parent->second : nullptr;
  change_mappings(pid, [&](Process& process) {
    process.exec_time = time;
    source != nullptr ? process.mappings.copy(time, source->mappings) : process.mappings.unmap_all(time);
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
  // When another thread than the first runs exec, the first exits and the other takes over its tid. No
  // record says that the other's own tid is gone.
  if (const auto first = threads_.find(tid); first != threads_.end() && first->second.exit != kEndOfTime) {
    for (auto& [other, thread] : threads_) {
      if (thread.now.task.pid == pid) mark_dead(time, thread);
    }
  }
  const Task task = rename(time, pid, tid, comm);
  change_mappings(pid, [&](Process& process) {
    process.exec_time = time;
    process.mappings.unmap_all(time);
  });
  return task;
}

Task ProcessTable::exit(Time time, Pid pid, Tid tid) {
  if (const auto found = threads_.find(tid); found != threads_.end()) mark_dead(time, found->second);
  return task_at(time, pid, tid);
}

Mapping ProcessTable::map(Time time, Pid pid, const MappedFile& file) {
  const auto found = processes_.find(pid);
  Mapping mapping =
      modules_.mapping_for(file, pid, found != processes_.end() ? found->second.exec_time : time);
  if (file.start >= file.end) return mapping;
  // Without room for the new mapping, those that it may replace must not go on giving names.
  const bool fits = has_room();
  change_mappings(pid, [&](Process& process) {
    fits ? process.mappings.map(time, mapping) : process.mappings.unmap_all(time);
  });
  return mapping;
}

void ProcessTable::restate_task(Time time, Pid pid, Tid tid, Comm comm) {
  if (const auto found = threads_.find(tid); found != threads_.end()) {
    const Thread& thread = found->second;
    const bool is_same_task = thread.now.task.pid == pid;
    if (thread.now.since > time || (is_same_task && thread.exit != kEndOfTime)) return;
    if (is_same_task && thread.now.task.comm == comm) return;
  }
  rename(time, pid, tid, comm);
}

bool ProcessTable::restate_mappings(Time time, Pid pid) {
  const auto found = processes_.find(pid);
  if (found == processes_.end() || found->second.mappings.last_change() > time) return false;
  change_mappings(pid, [&](Process& process) { process.mappings.unmap_all(time); });
  return true;
}

void ProcessTable::exit_unless(Time time, const std::function<bool(Tid)>& is_alive) {
  for (auto& [tid, thread] : threads_) {
    if (thread.exit == kEndOfTime && !is_alive(tid)) mark_dead(time, thread);
  }
}

const Task& ProcessTable::task_at(Time time, Pid pid, Tid tid) {
  if (last_asked_ == nullptr || last_asked_->now.task.tid != tid) {
    const auto found = threads_.find(tid);
    last_asked_ = found != threads_.end() ? &found->second : nullptr;
  }
  if (last_asked_ != nullptr) {
    const Thread& thread = *last_asked_;
    const Version* version = &thread.now;
    for (size_t i = thread.past.size(); i > 0 && version->since > time; --i) version = &thread.past[i - 1];
    if (version->since <= time && (version->task.pid == pid || pid == Pid::unknown)) return version->task;
  }
  stranger_ = {pid, tid};
  return stranger_;
}

const AddressSpace* ProcessTable::space_at(Time time, Pid pid) {
  const auto found = processes_.find(pid);
  return found == processes_.end() ? nullptr : &found->second.mappings.at(time);
}

TimeRange ProcessTable::steady_around(Time time, Pid pid, Tid tid) const {
  const auto process = processes_.find(pid);
  TimeRange range = process != processes_.end() ? process->second.mappings.steady_around(time) : TimeRange{};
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
    const bool has_past = process.mappings.forget_before(time);
    mapping_memory_ += process.mappings.memory();
    return !has_past;
  });
  modules_.sweep();
}

void ProcessTable::forget_dead(Time time) {
  for (; !deaths_.empty() && deaths_.front().time < time; deaths_.pop_front()) {
    const Death& death = deaths_.front();
    const bool is_crowded = deaths_.size() > kMaxDead || memory() > max_memory_ / 2;
    if (!is_crowded && time - death.time < kAfterlife) break;
    const auto found = threads_.find(death.tid);
    if (found == threads_.end() || found->second.exit != death.time) continue;
    leave_process(found->second.now.task.pid);
    threads_.erase(found);
    last_asked_ = nullptr;
  }
}

size_t ProcessTable::memory() const {
  constexpr size_t kPerEntry = 48;  // the allocator's header, and slots in the tables
  return threads_.size() * (sizeof(Thread) + kPerEntry) + processes_.size() * (sizeof(Process) + kPerEntry) +
         threads_with_past_.size() * (sizeof(Version) + kPerEntry) + mapping_memory_ + modules_.memory();
}

bool ProcessTable::has_room() {
  const bool is_full = memory() >= max_memory_;
  overflowed_ |= is_full;
  return !is_full;
}

void ProcessTable::set_task(Time time, const Task& task) {
  const auto found = threads_.find(task.tid);
  if (found == threads_.end()) {
    if (!has_room()) return;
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
