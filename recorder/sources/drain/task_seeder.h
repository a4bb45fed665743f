#pragma once

#include "format/system/process/process_table.h"
#include "recorder/machine/mapped_files.h"
#include "recorder/sources/drain/process_sweep.h"
#include "recorder/threads/errands.h"

namespace kreel::recorder {

using MappingListener = std::function<void(Pid, const MappedFile&, const Mapping&)>;

// Tells the process table from /proc what the kernel's records did not: what was there before the recording,
// and what changed while records were lost.
class TaskSeeder {
 public:
  // `pids` is empty if all tasks are watched.
  TaskSeeder(ProcessTable& table, std::vector<Pid> pids, bool with_mappings, MappingListener on_mapping);

  // Call once the kernel reports changes, so that none falls in between. False if the machine's tasks are
  // wanted and cannot be read.
  bool seed();

  // After records were lost.
  void doubt() { is_doubted_ = true; }
  // After the table left something out. That is made up for once it has room again.
  void note_shortage() { was_short_ = true; }
  void mend_if_due(Worker& worker, Time now);

 private:
  void read(ProcessView& view);
  void use(const ProcessView& view, Time time);

  ProcessTable& table_;
  const std::vector<Pid> pids_;
  const bool with_mappings_;
  const bool has_proc_;
  MappingListener on_mapping_;
  const std::shared_ptr<BuildIds> build_ids_ = std::make_shared<BuildIds>();
  Errands errands_;
  bool is_doubted_ = false;
  bool was_short_ = false;
  Time next_mending_{};
  Time next_try_{};  // at making up for a shortage with little room
};

}  // namespace kreel::recorder
