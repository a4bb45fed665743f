#pragma once

#include "format/process/process_table.h"
#include "recorder/session/process_sweep.h"

namespace kreel {

using MappingListener = std::function<void(Pid, const MappedFile&, const Mapping&)>;

// Tells the process table from /proc what the kernel's records did not: what was there before the recording,
// and what changed while records were lost.
class TaskSeeder {
 public:
  // `pids` is empty if all tasks are watched.
  TaskSeeder(ProcessTable& table, std::vector<Pid> pids, bool with_mappings, MappingListener on_mapping);

  // Call once the kernel reports changes, so that none falls in between.
  void seed();

  void doubt() { is_doubted_ = true; }
  void mend_if_due(Worker& worker, Time now);

 private:
  void read(ProcessView& view, MappingReader& reader) const;
  std::vector<MappedFile> read_or_give_up(Pid pid) const;
  void use(const ProcessView& view, Time time);

  ProcessTable& table_;
  const std::vector<Pid> pids_;
  const bool with_mappings_;
  const bool has_proc_;
  MappingListener on_mapping_;
  const std::shared_ptr<bool> readers_ = std::make_shared<bool>();  // each thread that reads holds a copy
  bool is_doubted_ = false;
  Time next_mending_{};
};

}  // namespace kreel
