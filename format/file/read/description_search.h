#pragma once

#include "format/file/read/frame_source.h"
#include "format/model/trace_info.h"

namespace kreel {

// Every segment frame describes the whole trace, so a reader tries them until one can be read.
class DescriptionSearch {
 public:
  explicit DescriptionSearch(TraceId id) : id_(id) {}

  std::optional<TraceInfo> read(const Frame& segment);
  // Throws the error for a trace in which no segment frame was readable.
  [[noreturn]] void give_up(const std::string& trace_name) const;

 private:
  TraceId id_;
  Decompressor decompressor_;
  std::string problem_ = "it is cut off or damaged before any event";
};

}  // namespace kreel
