// What a perf.data says about its recording. A file has it in sections around the records; a pipe has it in
// records of its own.
#pragma once

#include "analyzer/files/import/event_table.h"
#include "analyzer/files/import/record_stream.h"
#include "analyzer/files/import/tracing_data.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer::perf_data {

class PerfHeader {
 public:
  // Throws Error for a form that is not supported, and FormatError for one without readable events.
  explicit PerfHeader(const PerfInput& input);

  // Takes what one of perf's own records says, if it is part of the header.
  void read_record(const PerfRecord& record);

  // Raw bytes; empty if unknown.
  std::string build_id_of(std::string_view path) const;
  bool has_build_ids() const { return !build_ids_.empty(); }

  Extent records;
  bool is_finished = true;  // perf came back to write the size of the records, and the sections after them
  uint64_t unreadable_sections = 0;

  EventTable events;
  TracingData tracing;
  std::string host;
  std::string kernel_release;
  std::string architecture;
  std::string perf_version;
  std::vector<std::string> command_line;
  uint32_t present_cpus = 0;  // 0 if unknown
  uint32_t online_cpus = 0;
  WallClock wall_clock;
  // The threads that events were opened for, with Tid::unknown for all of them. Empty if unknown.
  std::vector<Tid> target_threads;

 private:
  void read_sections(const PerfInput& input);
  void read_feature(uint64_t feature, ByteSpan bytes);
  void read_build_id(const PerfRecord& record);
  void read_event_names(ByteSpan bytes);

  absl::flat_hash_map<std::string, std::string> build_ids_;
};

}  // namespace kreel::analyzer::perf_data
