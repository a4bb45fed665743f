#include "analyzer/analyses/leaks/resident_growth.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/models/system_counters/counter_reader.h"
#include "format/base/units.h"

namespace kreel::analyzer {

ResidentGrowth::ResidentGrowth(Replay& replay, const LeakTracker& tracker) : tracker_(tracker) {
  replay.model<CounterReader>().on_reading([this,
                                            range = replay.selection().range](const CounterReading& reading) {
    if (reading.counter.name == "target.resident_bytes" && range.contains(reading.point.time))
      (first_ ? last_ : first_) = {static_cast<uint64_t>(reading.point.value), tracker_.outstanding_bytes()};
  });
}

void ResidentGrowth::add_to(Report& report) const {
  constexpr uint64_t kNotable = 8 << 20;
  if (!first_ || !last_) return;
  const auto excess = [](uint64_t size, uint64_t over) { return size - std::min(size, over); };
  const uint64_t growth = excess(last_->resident, first_->resident);
  const uint64_t unexplained = excess(growth, excess(last_->allocated, first_->allocated));
  report.facts.push_back({"resident_growth_bytes", "Resident memory grew by", ByteCount{growth}});
  report.facts.push_back({"unexplained_bytes", "Of that, unexplained", ByteCount{unexplained}});
  if (unexplained >= std::max(kNotable, growth / 2)) {
    report.warnings.push_back(
        {WarningCode::uncertain,
         fmt::format("resident memory grew by {}, and the recorded calls do not explain {} of it: the "
                     "program may be using memory that it "
                     "had reserved or mapped earlier, or its allocator may be keeping freed memory",
                     format_size(growth), format_size(unexplained))});
  }
  if (const uint64_t freed = excess(last_->allocated, tracker_.outstanding_bytes());
      freed >= std::max(kNotable, growth / 2)) {
    report.warnings.push_back(
        {WarningCode::uncertain, fmt::format("the program freed {} at the very end, as some do when they "
                                             "exit; to see what had grown, record it with -p while it runs",
                                             format_size(freed))});
  }
}

}  // namespace kreel::analyzer
