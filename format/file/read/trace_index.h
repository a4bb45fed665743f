// Finds a file's segments by following the chain of index frames back from the end frame. In a ring file, or
// an unfinished or damaged file, it scans the frame headers instead. It keeps one entry for each segment, and
// lists a segment's frames only on demand. Safe to use from several threads.
#pragma once

#include "format/file/frames/index_table.h"
#include "format/file/read/frame_file.h"
#include "format/model/trace_info.h"

namespace kreel {

class TraceIndex {
 public:
  // Throws an Error if no segment frame can be read.
  explicit TraceIndex(FrameFile file);

  const FrameFile& file() const { return file_; }
  const TraceInfo& info() const { return info_; }
  // In the order of writing.
  std::span<const Extent> extents() const { return extents_; }
  // What is missing between the extents, and where the trace begins and ends.
  const ReadLog& log() const { return *log_; }

  struct Listing {
    std::vector<IndexEntry> frames;  // adjacent, from the extent's offset on
    bool has_summaries = false;
  };
  Listing list(const Extent& extent) const;

 private:
  bool follow_chain();
  void scan();
  void read_info();
  std::optional<Frame> find_end_frame() const;
  std::optional<TraceEnd> read_end(const Frame& frame) const;
  std::optional<IndexPiece> read_piece(const Frame& frame) const;

  FrameFile file_;
  TraceInfo info_;
  std::vector<Extent> extents_;
  std::optional<TraceEnd> end_;
  std::optional<ReadLog> log_;  // always set after construction
};

}  // namespace kreel
