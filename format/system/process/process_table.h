// Tasks and address spaces over time, built from perf's records of forks, names, mappings and exits. Changes
// must come in time order; what existed before the recording has time 0. Lookups may use any time since the
// last forget_before(), so a caller can apply a batch of changes and then look up samples CPU by CPU.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <deque>
#include <functional>
#include <map>

#include "format/model/cgroup.h"
#include "format/model/task.h"
#include "format/system/process/address_history.h"
#include "format/system/process/module_pool.h"

namespace kreel {

class ProcessTable {
 public:
  // Above `max_memory` bytes, new tasks get no names and new processes get no mappings.
  explicit ProcessTable(size_t max_memory) : max_memory_(max_memory) {}

  // Each returns the task as it is afterwards.
  Task fork(Time time, Pid pid, Tid tid, Pid parent_pid, Tid parent_tid);
  Task rename(Time time, Pid pid, Tid tid, Comm comm);
  Task exec(Time time, Pid pid, Tid tid, Comm comm);
  Task exit(Time time, Pid pid, Tid tid);
  Mapping map(Time time, Pid pid, const MappedFile& file);
  // Marks the task as 32-bit until its next exec. Its children inherit the mark.
  void mark_32_bit(Time time, Pid pid, Tid tid);

  // The table's own copy of a cgroup, or null. It stays for as long as a task is in it, and otherwise until
  // the next forget_before().
  const Cgroup* find_cgroup(std::string_view path) const;
  const Cgroup* add_cgroup(Cgroup cgroup);
  // Puts a known task into a cgroup, unless it has changed since `time`. Its children inherit the cgroup.
  void move(Time time, Tid tid, const Cgroup* cgroup);

  // These repair the table after lost records, from the state seen at `time`. Later changes take precedence.
  void restate_task(Time time, Pid pid, Tid tid, Comm comm, bool is_32_bit = false);
  // Returns the mapping of each file, or none if the table stays as it was.
  std::vector<Mapping> restate_mappings(Time time, Pid pid, std::span<const MappedFile> files);
  void exit_unless(Time time, const std::function<bool(Tid)>& is_alive);

  // An unknown task gets the given ids and no name. `pid` may be Pid::unknown. Valid until the next call.
  const Task& task_at(Time time, Pid pid, Tid tid);
  // Null if the process is not known. Valid until the next call.
  const AddressSpace* space_at(Time time, Pid pid);
  // The period around `time` in which task_at() and space_at() give the same results, until the next change.
  TimeRange unchanged_range(Time time, Pid pid, Tid tid) const;
  void visit_living(const std::function<void(const Task&)>& visit) const;
  // False for a task that is not known, or has been forgotten.
  bool has_exited(Tid tid) const;
  bool knows(Pid pid) const { return processes_.contains(pid); }
  // Whether the process was left out for lack of memory. Only a limited number of these are remembered.
  bool has_missed(Pid pid) const { return missed_processes_.contains(pid); }

  // Frees history. The caller promises not to look up times before `time` again.
  void forget_before(Time time);

  size_t memory() const;
  // How many tasks and mappings were left out for lack of memory since the last call.
  uint64_t take_missed() { return std::exchange(missed_, 0) + layouts_.take_dropped(); }
  bool has_room() const;
  // Whether under 75% of the memory is in use, so that tasks that were left out may fit now.
  bool has_spare_room() const { return kept_memory() < max_memory_ / 4 * 3; }

 private:
  struct Version {
    Task task;
    Time since{};
  };
  struct Thread {
    Version now;
    std::vector<Version> past;  // oldest first
    Time exit = kEndOfTime;
  };
  struct Process {
    AddressHistory mappings;
    Time exec_time{};
    size_t threads = 0;  // entries of threads_, the recently dead included
  };
  struct Death {
    Tid tid;
    Time time;
  };

  size_t kept_memory() const;
  void set_task(Time time, const Task& task);
  void leave_process(Pid pid);
  void mark_dead(Time time, Thread& thread);
  template <typename Change>
  void change_mappings(Pid pid, Change change);
  void forget_dead(Time time);
  void forget_empty_cgroups();

  LayoutPool layouts_;
  absl::node_hash_map<Tid, Thread> threads_;
  absl::node_hash_map<Pid, Process> processes_;
  ModulePool modules_;
  std::map<std::string, Cgroup, std::less<>> cgroups_;  // by path
  size_t cgroup_memory_ = 0;
  size_t cgroups_after_sweep_ = 0;
  std::deque<Death> deaths_;
  absl::flat_hash_set<Tid> threads_with_past_;
  absl::flat_hash_set<Pid> changed_processes_;
  absl::flat_hash_set<Pid> missed_processes_;
  const Thread* last_thread_ = nullptr;  // most samples are of the same thread as the one before
  Task unknown_task_;
  size_t max_memory_;
  size_t mapping_memory_ = 0;
  uint64_t missed_ = 0;
};

}  // namespace kreel
