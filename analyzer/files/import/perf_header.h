// The metadata of a perf.data, from the sections of a file or from special records in the pipe format.
#pragma once

#include "analyzer/files/import/event_table.h"
#include "analyzer/files/import/record_stream.h"
#include "analyzer/files/import/tracing_data.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer::perf_data {

class PerfHeader {
 public:
  // Throws Error for an unsupported variant, and FormatError if the event descriptions are unreadable.
  explicit PerfHeader(const PerfInput& input);

  // Reads a record that perf itself wrote, and ignores it unless it holds metadata.
  void read_record(const PerfRecord& record);

  // Raw bytes; empty if unknown.
  std::string build_id_of(std::string_view path) const;
  bool has_build_ids() const { return !build_ids_.empty(); }

  Extent records;
  bool is_finished = true;  // perf wrote the size of the records, and the sections after them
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
  // The threads that events were opened for. Tid::unknown means every task. Empty if the file does not say.
  std::vector<Tid> target_threads;

 private:
  void read_sections(const PerfInput& input);
  void read_feature(uint64_t feature, ByteSpan bytes);
  void read_build_id(const PerfRecord& record);
  void read_event_names(ByteSpan bytes);

  absl::flat_hash_map<std::string, std::string> build_ids_;
};

}  // namespace kreel::analyzer::perf_data
