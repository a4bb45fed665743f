#pragma once

#include "format/system/process/process_table.h"
#include "recorder/machine/mapped_files.h"
#include "recorder/sources/allowance.h"
#include "recorder/sources/cgroups/task_cgroups.h"
#include "recorder/sources/drain/process_sweep.h"
#include "recorder/threads/errands.h"

namespace kreel::recorder {

using MappingListener = std::function<void(Pid, const MappedFile&, const Mapping&)>;

// Fills the process table from /proc with what the kernel's records did not report: tasks and mappings that
// existed before the recording, and those that changed while records were lost.
class TaskSeeder {
 public:
  // `pids` is empty if all tasks are watched. `share` limits the scans after the first.
  TaskSeeder(ProcessTable& table, TaskCgroups& cgroups, std::vector<Pid> pids, bool with_mappings,
             MappingListener on_mapping, Allowance share);

  // Call after the side band is enabled, so that no change is missed. False if all tasks are watched and
  // /proc cannot be used.
  bool seed();

  // Side-band records were lost, so /proc must be scanned again.
  void note_lost_records() { has_lost_records_ = true; }
  // The table had no room for something, so /proc is scanned again once it has.
  void note_shortage() { was_short_ = true; }
  void rescan_if_due(Worker& worker, Time now);

 private:
  void read(ProcessView& view, bool with_cgroups);
  void use(const ProcessView& view, Time time);

  ProcessTable& table_;
  TaskCgroups& cgroups_;
  const std::vector<Pid> pids_;
  const bool with_mappings_;
  const bool has_proc_;
  MappingListener on_mapping_;
  const Allowance share_;
  const std::shared_ptr<BuildIds> build_ids_ = std::make_shared<BuildIds>();
  Errands errands_;
  bool has_lost_records_ = false;
  bool was_short_ = false;
  Time next_rescan_{};
  ProcessSweep::Resume resume_;  // of a scan that rests until then
  Time next_try_{};              // the earliest rescan after a shortage, if the table has little room
};

}  // namespace kreel::recorder
