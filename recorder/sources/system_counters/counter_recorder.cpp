#include "recorder/sources/system_counters/counter_recorder.h"

#include <algorithm>
#include <thread>

#include "format/model/cgroup.h"
#include "format/model/counter_notes.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// How often to check a busy sampler. This is well below the watermark's lag, so samples are written in time.
constexpr Duration kPoll = 20ms;
// A read that takes longer is stuck, and not worth waking up for.
constexpr Duration kStuck = 1s;
// The longest wait for the sample at the end of a trace or a snapshot. Reading it can be slow on an
// overloaded machine.
constexpr Duration kLastSampleWait = 500ms;
// Unchanged counters are repeated this often, and in each segment, in case a frame is damaged or cut off.
constexpr Duration kWholeEvery = 1min;
// The last values of this many groups are kept. The next sample of any other is written whole.
constexpr size_t kMostGroups = 256;

}  // namespace

int64_t CounterChange::of(std::string_view name) const {
  const auto first = before.by_name().find(name), second = after.by_name().find(name);
  return first != before.by_name().end() && second != after.by_name().end() ? second->second - first->second
                                                                            : 0;
}

CounterRecorder::CounterRecorder(Duration interval, const std::vector<std::vector<CounterSource>>& lists)
    : interval_(interval) {
  for (const auto& sources : lists) samplers_.emplace_back(sources);
}

// The slab, network and disk groups can each be full, and each is held twice: as written and as just read.
// The cgroups have short names, and take the place of one more such pair.
size_t CounterRecorder::memory_needed() const {
  constexpr size_t kEntryBytes = 96 + counter_notes::kLongestName;
  return 4 * 2 * counter_notes::kPerGroup * kEntryBytes;
}

void CounterRecorder::prepare(TraceInfo& info, WriterOptions& /*options*/) {
  info.settings.set(counter_notes::kIntervalSetting, std::to_string(interval_.count()));
}

void CounterRecorder::run(TraceWriter& writer, Time now) {
  const auto is_reading = [&] { return std::ranges::any_of(samplers_, &CounterSampler::is_reading); };
  bool awaits_samples = is_reading();
  collect(writer);
  // The caller counts a period from when the last call was due, so the next one can come a little early.
  if (now + std::min<Duration>(interval_ / 10, kPoll) >= next_sample_) {
    for (CounterSampler& sampler : samplers_) sampler.ask(false, share_);
    next_sample_ = (now - next_sample_ < interval_ / 2 ? next_sample_ : now) + interval_;
    asked_ = now;
    awaits_samples = true;
  }
  period_ = next_sample_ - now;
  if (awaits_samples && now - asked_ < kStuck) period_ = std::min(period_, kPoll);
}

// Takes a final sample. Without it, the time since the previous one would be missing from the trace.
void CounterRecorder::settle(TraceWriter& writer, Time end) {
  // If a full output has delayed the snapshot, its last samples are stale, so ask for new ones.
  if (last_round_ && now() - last_round_->began > 2 * kLastSampleWait) last_round_.reset();
  while (!ask_for_last_samples(writer, end)) std::this_thread::sleep_for(1ms);
  collect(writer, end);
  last_round_.reset();
}

// Asks each sampler once, as soon as it is free. Returns true when no answer is worth waiting for any more.
bool CounterRecorder::ask_for_last_samples(TraceWriter& writer, Time latest) {
  if (!last_round_) last_round_ = LastRound{now()};
  const Duration waited = now() - last_round_->began;
  if (waited >= kLastSampleWait) return true;
  bool is_done = true;
  for (CounterSampler& sampler : samplers_) {
    const bool is_asked = last_round_->asked.contains(&sampler);
    if (sampler.is_reading()) {
      // An earlier read may be stuck, so it gets only a short wait, and only if it has just begun.
      if (is_asked || (waited < kLastSampleWait / 4 && now() - asked_ < kStuck)) is_done = false;
    } else if (!is_asked) {
      collect(writer, latest);
      sampler.ask(true);
      last_round_->asked.insert(&sampler);
      is_done = false;
    }
  }
  return is_done;
}

void CounterRecorder::collect(TraceWriter& writer, Time latest) {
  for (CounterSampler& sampler : samplers_) {
    for (CounterSample& sample : sampler.take()) {
      sample.time = std::min(sample.time, latest);
      write(writer, std::move(sample));
    }
  }
}

void CounterRecorder::write(TraceWriter& writer, CounterSample sample) {
  if (written_.size() >= kMostGroups && !written_.contains(sample.group)) forget_oldest_cgroup();
  Written& written = written_[sample.group];
  const auto &before = written.values.by_name(), &after = sample.values.by_name();
  if ((before.empty() && after.empty()) || sample.time <= written.time) return;

  const bool is_whole =
      written.whole_in_segment != writer.segment() || sample.time - written.whole_at >= kWholeEvery;
  if (is_whole) {
    written.whole_in_segment = writer.segment();
    written.whole_at = sample.time;
  }
  const auto add = [&](std::string_view name, int64_t value) {
    const std::array<std::string_view, 2> texts{sample.group, name};
    const std::array<uint64_t, 3> slots{0, 1, static_cast<uint64_t>(value)};
    writer.add_note(Note::counter, sample.time, Task{}, {slots.data(), texts.data()});
  };
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) add(name, counter_notes::kGone);
  }
  for (const auto& [name, value] : after) {
    const auto old = before.find(name);
    if (is_whole || old == before.end() || old->second != value) add(name, value);
  }
  add(counter_notes::kSampleEnd, written.samples++);
  if (listener_ && !before.empty())
    listener_({sample.group, written.values, sample.values, sample.time - written.time});
  written.values = std::move(sample.values);
  written.time = sample.time;
}

void CounterRecorder::forget_oldest_cgroup() {
  written_.erase(std::ranges::min_element(written_, {}, [](const auto& entry) {
    return entry.first.starts_with(kCgroupCounterPrefix) ? entry.second.time : kEndOfTime;
  }));
}

}  // namespace kreel::recorder
