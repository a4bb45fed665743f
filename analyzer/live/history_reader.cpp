#include "analyzer/live/history_reader.h"

#include <sys/mman.h>

#include "format/base/error.h"

namespace kreel::analyzer {

TraceReader read_history(const SegmentHistory& history, Time begin) {
  const std::string name = "the history";
  const SegmentHistory::Segments& segments = history.segments();
  if (segments.empty()) throw Error("the newest events did not fit in memory; raise --snapshot-memory");
  // A segment can hold events that are later than the next one's beginning.
  const auto is_needed = [&](size_t at) {
    const FrameHeader next = segments[at + 1]->first_header();
    return std::max(next.watermark, next.horizon) >= begin;
  };
  size_t first = 0;
  while (first + 1 < segments.size() && !is_needed(first)) ++first;

  UniqueFd copy(::memfd_create("kreel-snapshot", MFD_CLOEXEC));
  if (!copy) throw SystemError("cannot copy " + name);
  write_all(copy.get(), bytes_of(history.header()), name);
  for (; first < segments.size(); ++first) {
    for (const Bytes& frame : segments[first]->frames()) write_all(copy.get(), frame, name);
  }
  return {std::move(copy), name};
}

}  // namespace kreel::analyzer
