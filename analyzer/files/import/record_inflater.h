// The records inside compressed records. Those are pieces of one zstd stream, and a record may begin in one
// piece and end in the next.
#pragma once

#include <memory>

#include "analyzer/files/import/perf_record.h"

struct ZSTD_DCtx_s;

namespace kreel::analyzer::perf_data {

// Whether bytes could be a record's header. Anything else is damage, after which no record can be found.
bool is_plausible(const perf_event_header& header);

class RecordInflater {
 public:
  RecordInflater();

  // `piece` must stay where it is until next() gives false.
  void feed(ByteSpan piece);
  // False when it needs another piece. Throws FormatError for damage, and Error for a stream that grows far
  // more than a recording does.
  bool next(PerfRecord& record);
  bool is_inside_record() const { return begin_ < end_; }

 private:
  bool inflate();

  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
  ByteSpan piece_;
  bool may_have_more_ = false;
  Bytes plain_;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t packed_total_ = 0;
  uint64_t plain_total_ = 0;
};

}  // namespace kreel::analyzer::perf_data
