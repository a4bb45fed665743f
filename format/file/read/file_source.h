// Uses a file's index to find the frames that a time range needs. The index tells when every later chunk
// starts, so no watermark is needed, and even late events come out in order.
#pragma once

#include <deque>

#include "format/file/read/cursor.h"
#include "format/file/read/trace_index.h"

namespace kreel {

class FileSource final : public FrameSource {
 public:
  FileSource(const TraceIndex& index, const ReadOptions& options);

  std::optional<Frame> next() override;
  Time settled() const override { return settled_; }
  ReadLog& log() override { return log_; }
  bool may_block() const override { return false; }

 private:
  struct Planned {
    IndexEntry entry;
    uint64_t offset = 0;
    uint64_t sequence = 0;
    bool from_index = false;  // the index's summary is enough, so the frame is not read
    Time settled{};           // the value of settled() after this frame
  };

  void plan(size_t extent);
  size_t end_of_symbols(size_t extent) const;
  std::vector<Planned> list(size_t extent) const;
  std::vector<Planned> list_and_plan_symbols(size_t extent);
  void report_unreadable(const Planned& planned);

  const TraceIndex& index_;
  TimeRange range_;
  bool index_only_;
  std::function<bool(const ChunkSummary&)> wants_chunk_;
  ReadLog log_;
  std::vector<Time> earliest_from_;  // for each extent, the earliest time in it or in any later one
  size_t next_extent_ = 0;
  // The frames of the extents before `next_listed_` that were searched for symbols but are not yet planned.
  std::deque<std::vector<Planned>> listed_;
  size_t next_listed_ = 0;
  std::deque<Planned> plan_;
  Time settled_{};
};

}  // namespace kreel
