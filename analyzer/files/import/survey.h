// The first of two passes over a perf.data. A trace's description comes before its first event, but much of
// it is known only after perf's last record.
#pragma once

#include <set>

#include "analyzer/files/import/gap_finder.h"
#include "analyzer/files/import/perf_header.h"
#include "analyzer/replay/import_warnings.h"
#include "format/system/process/module_pool.h"

namespace kreel::analyzer::perf_data {

class Survey {
 public:
  static constexpr size_t kBlockRecords = 2048;

  explicit Survey(const PerfInput& input);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  PerfHeader header;
  GapFinder gaps{header.events};
  Shortfalls shortfalls;
  bool is_complete = true;
  uint64_t samples = 0;

  Time first{};
  Time last{};
  // For each block of records, the earliest time in it or any later block. Unlike perf's FINISHED_ROUND
  // records, this is always available, and exact.
  std::vector<Time> earliest_from;

  std::vector<MappedFile> kernel_mappings;
  std::vector<Symbol> kernel_programs;  // BPF programs and trampolines, at their addresses
  bool has_kernel_frames = false;
  bool has_user_frames = false;
  bool has_user_build_ids = false;

  std::vector<bool> sampled_cpus;
  std::set<Pid> sampled_pids;                   // at most kMostSampledPids
  absl::flat_hash_map<Tid, Pid> first_threads;  // those that existed before the recording
  bool has_sampled_idle = false;
  bool is_in_pid_namespace = false;

 private:
  void read_own_record(const PerfRecord& record);
  void read_sample(const PerfRecord& record);
  void read_side_band(const PerfRecord& record);
  void read_task_record(const PerfRecord& record, Time time);
  void note_task(const Sample& sample);
  void note_frames(const PerfRecord& record, const Sample& sample);
  void note_time(Time time);

  Time previous_time_{};
  Pid previous_pid_ = Pid::unknown;
  int64_t namespace_votes_ = 0;
};

}  // namespace kreel::analyzer::perf_data
