#include "gui/session/words.h"

#include "analyzer/results/time_ranges.h"
#include "format/base/units.h"

namespace kreel::gui {

std::string state_words(TaskState state, TimeKind kind, Cpu cpu) {
  constexpr std::array<std::string_view, kTaskStates> kStates{
      "unknown",     "running",  "waiting for a CPU", "sleeping (S)",
      "blocked (D)", "idle (I)", "stopped (T)",       "dead"};
  constexpr std::pair<TimeKind, std::string_view> kAwaited[] = {
      {TimeKind::disk, "a disk"},
      {TimeKind::writeback, "writeback"},
      {TimeKind::journal, "the journal"},
      {TimeKind::reclaim, "reclaim"},
      {TimeKind::compaction, "compaction"},
      {TimeKind::memory_limit, "its cgroup's memory"},
      {TimeKind::page_fault, "a page"},
      {TimeKind::kernel_lock, "a kernel lock"},
      {TimeKind::user_lock, "a user-space lock"},
      {TimeKind::file_lock, "a file lock"},
      {TimeKind::frozen, "a frozen file system"},
      {TimeKind::network, "the network"},
      {TimeKind::pipe, "a pipe"},
      {TimeKind::child, "a child"}};
  if (state == TaskState::runnable && cpu != Cpu::none) return "waiting for CPU " + std::to_string(raw(cpu));
  for (const auto& [one, words] : kAwaited) {
    if (one == kind) return "waiting for " + std::string(words);
  }
  return std::string(kStates[raw(state)]);
}

std::string state_words(const timeline::Slice& slice) {
  return state_words(slice.state, slice.kind(), Cpu{slice.who});
}

std::string time_words(Time time, Time origin) { return format_seconds(elapsed(origin, time)) + " s"; }

std::string range_words(TimeRange range, Time origin) {
  return format_duration(length_of(range)) + " from " + format_duration(elapsed(origin, range.begin));
}

}  // namespace kreel::gui
