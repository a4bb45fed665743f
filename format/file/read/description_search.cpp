#include "format/file/read/description_search.h"

#include "format/base/error.h"
#include "format/file/frames/segment_table.h"

namespace kreel {

std::optional<TraceInfo> DescriptionSearch::read(const Frame& segment) try {
  return decode_segment(segment.table(id_, decompressor_));
} catch (const FormatError& error) {
  problem_ = error.what();
  return std::nullopt;
}

void DescriptionSearch::give_up(const std::string& trace_name) const {
  throw Error("cannot read " + trace_name + ": no description of its events is intact (" + problem_ + ")");
}

}  // namespace kreel
