// The frames that a time range needs, found through the index. As it knows when every later chunk starts,
// it needs no watermark, and even late events come out in order.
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
    bool from_index = false;  // the summary will do
    Time settled{};           // once this frame is read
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
  std::vector<Time> earliest_from_;  // the first time in any extent from this one on
  size_t next_extent_ = 0;
  // The extents before `next_listed_` that were listed for their symbols, and are not yet planned.
  std::deque<std::vector<Planned>> listed_;
  size_t next_listed_ = 0;
  std::deque<Planned> plan_;
  Time settled_{};
};

}  // namespace kreel
