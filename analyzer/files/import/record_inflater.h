// Unpacks compressed records. They are pieces of one zstd stream, so an inner record may span two pieces.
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

  // `piece` must stay valid until next() returns false.
  void feed(ByteSpan piece);
  // Returns false when it needs another piece. Throws FormatError for damage, and Error if the stream expands
  // far more than a real recording would.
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
