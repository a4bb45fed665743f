#include "analyzer/analyses/info/overhead.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/model/overhead_note.h"

namespace kreel::analyzer {

RecordingCost::RecordingCost(Replay& replay) : replay_(replay), base_{replay.info().start} {
  subscribe(replay);
  // Each file counts from 0 again, so the overhead is that of the last.
  replay.on_gap([this](const Gap& gap) {
    if (!gap.is_between_files()) return;
    const TimeRange range = replay_.selection().range;
    between_files_ +=
        elapsed(std::max({gap.begin, range.begin, interval_begin_}), std::min(gap.end, range.end));
    has_restarted_ = true;
    base_ = {replay_.info().start};
    last_.reset();
  });
}

void RecordingCost::subscribe(Replay& replay) {
  replay.on_note(overhead_note::make_type(), [this](const Event& event) {
    const uint64_t* slots = event.record.values;
    const Total total{event.time, (static_cast<double>(slots[overhead_note::kKernel]) +
                                   static_cast<double>(slots[overhead_note::kRecorder])) /
                                      1e9};
    // In a trace or a selection that begins later than the recording, the first note is the base.
    const bool begins_later =
        has_restarted_ || std::max(replay_.origin(), replay_.selection().range.begin) > replay_.info().start;
    if (last_ && begins_later && base_.time == replay_.info().start) base_ = *last_;
    last_ = total;
  });
}

void RecordingCost::read_end() {
  if (has_restarted_ || replay_.info().types_named(overhead_note::make_type().name).empty()) return;
  Replay end(replay_.trace(), {});
  subscribe(end);
  const TraceStatus& status = replay_.status();
  end.read_options().range.begin = status.complete ? status.end : status.end - overhead_note::kPeriod * 3 / 2;
  end.run();
  base_ = {replay_.info().start};
}

void RecordingCost::next_interval() {
  if (last_) base_ = *std::exchange(last_, std::nullopt);
  between_files_ = {};
  interval_begin_ = replay_.observed_end();
}

std::optional<double> RecordingCost::percent() const {
  if (has_restarted_ && base_.time == replay_.info().start) return std::nullopt;
  if (!last_ || last_->time <= base_.time || replay_.info().cpus.empty()) return std::nullopt;
  return 100 * std::max(last_->seconds - base_.seconds, 0.0) /
         std::chrono::duration<double>(last_->time - base_.time).count() /
         static_cast<double>(replay_.info().cpus.size());
}

std::vector<Fact> RecordingCost::facts(const GapTotals& gaps) const {
  std::optional<double> budget;
  try {
    if (const auto text = replay_.info().settings.get(overhead_note::kBudgetSetting))
      budget = parse_percent(*text);
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): a setting that makes no sense is left out
  }
  const std::optional<double> overhead = percent();
  std::vector<Fact> facts{{"overhead_percent", "", overhead}, {"max_overhead_percent", "", budget}};
  if (overhead) {
    facts.push_back({"overhead", "Overhead",
                     fmt::format("about {} of all CPUs{}", format_percent(*overhead),
                                 budget ? ", with a budget of " + format_percent(*budget) : "")});
  }
  if (!budget || !is_one_of(std::string("default"), replay_.info().presets)) return facts;

  const TimeRange range = replay_.selection().range;
  const Duration long_waits = gaps.of(GapReason::long_waits).duration,
                 floor = gaps.of(GapReason::floor).duration;
  const Time end = replay_.has_intervals() ? replay_.observed_end() : replay_.status().end;
  const Duration whole =
      elapsed(std::max({replay_.origin(), range.begin, interval_begin_}), std::min(end, range.end));
  Table levels{.is_map = true};
  std::vector<std::string> words;
  for (const auto& [name, time] :
       {std::pair{"full", std::max(whole - between_files_ - long_waits - floor, Duration{})},
        std::pair{"long-waits", long_waits}, std::pair{"floor", floor}}) {
    levels.rows.push_back({absl::StrReplaceAll(name, {{"-", "_"}}) + "_ns", time});
    if (time > Duration::zero()) words.push_back(fmt::format("{} for {}", name, format_duration(time)));
  }
  facts.push_back({"level_times", "", std::move(levels)});
  facts.push_back({"levels", "Levels", std::move(words)});
  return facts;
}

}  // namespace kreel::analyzer
