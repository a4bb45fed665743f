#pragma once

#include "format/process/task_change.h"
#include "recorder/drain/coverage.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/session/task_seeder.h"

namespace kreel {

// Empties the rings in rounds, so that each sample meets the task and the mappings of its own time.
class Drain {
 public:
  Drain(std::span<CpuRings> rings, SampleReader& samples, Coverage& coverage, ProcessTable& processes,
        KernelSymbols& symbols, TraceWriter& writer, MappingListener on_mapping);

  // Returns a time before which, as far as can be known, everything has now been read.
  Time round();

 private:
  void read_side_band(size_t slot);
  void apply_changes(Time until);
  void read_samples(size_t slot);
  void note_loss(size_t slot, bool side_band, ByteSpan record);

  struct LastRecord {
    Time sample;
    Time side_band;
  };

  std::span<CpuRings> rings_;
  SampleReader& samples_;
  Coverage& coverage_;
  ProcessTable& processes_;
  KernelSymbols& symbols_;
  TraceWriter& writer_;
  MappingListener on_mapping_;
  bool knows_kernel_threads_;
  std::vector<LastRecord> last_;
  std::vector<TaskChange> changes_;
};

}  // namespace kreel
