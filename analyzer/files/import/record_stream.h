// Every record of a perf.data in the order of the file, with the compressed ones unpacked.
#pragma once

#include "analyzer/files/import/perf_input.h"
#include "analyzer/files/import/record_inflater.h"

namespace kreel::analyzer::perf_data {

// [begin, end) of a file.
struct Extent {
  uint64_t begin = 0;
  uint64_t end = 0;
};

class RecordStream {
 public:
  // `records` is the part of the main file that holds the records.
  RecordStream(const PerfInput& input, Extent records);

  // The record is valid until the next call. The body of kTracingData is the data that follows that record;
  // what follows kAuxTrace is skipped.
  bool next(PerfRecord& record);

  // Whether a file ended inside a record, or before its header said that it would.
  bool is_cut_off() const { return is_cut_off_; }
  // The number of bytes that were skipped because they came after damage.
  uint64_t unreadable_bytes() const { return unreadable_bytes_; }

 private:
  void start_file(const ByteSource& file, Extent records);
  bool next_in_file(PerfRecord& record);
  bool next_stored(PerfRecord& record);
  bool take_attachment(PerfRecord& record);
  ByteSpan peek(size_t size);

  const PerfInput& input_;
  size_t next_thread_file_ = 0;
  const ByteSource* file_ = nullptr;
  Extent unread_;
  Bytes buffer_;
  Extent buffered_;
  Bytes attachment_;
  std::optional<RecordInflater> inflater_;
  bool is_cut_off_ = false;
  uint64_t unreadable_bytes_ = 0;
};

}  // namespace kreel::analyzer::perf_data
