#include "analyzer/files/import/gap_finder.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"

namespace kreel::analyzer::perf_data {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostGaps = size_t{1} << 19;
constexpr uint64_t kMostLost = uint64_t{1} << 40;
// A flag of LOST_SAMPLES: the user's BPF filter dropped the samples on purpose.
constexpr uint16_t kFiltered = 1 << 15;
// Throttling ends at the CPU's next tick, but a thread that sleeps or exits meanwhile reports no end.
constexpr Duration kLongestThreadThrottle = 100ms;
// perf enables or disables the next CPU within this time. A CPU that is silent for longer had no events.
constexpr Duration kLongestStep = 10ms;

uint64_t sum(uint64_t one, uint64_t other) { return std::min(one + std::min(other, kMostLost), kMostLost); }

// The last of the sorted distances that can be reached from the first in steps of at most `step`.
Duration last_reachable(std::vector<Duration> distances, Duration step) {
  std::ranges::sort(distances);
  const auto is_far = [&](Duration one, Duration next) { return next - one > step; };
  const auto last = std::ranges::adjacent_find(distances, is_far);
  return last != distances.end() ? *last : distances.back();
}

}  // namespace

Cpu GapFinder::cpu_of(uint64_t id) const {
  const Instance* instance = events_.find(id);
  return instance != nullptr ? instance->cpu : Cpu::none;
}

// Past the limit, the last gap grows to cover all further ones.
void GapFinder::add(Gap gap) {
  if (gap.end < gap.begin) std::swap(gap.begin, gap.end);
  if (gaps_.size() < kMostGaps || gap.reason == GapReason::edge) return gaps_.push_back(std::move(gap));
  Gap& last = gaps_[kMostGaps - 1];
  last = {std::min(last.begin, gap.begin), std::max(last.end, gap.end), Cpu::none, GapReason::lost,
          sum(last.lost, gap.lost)};
}

void GapFinder::read(const PerfRecord& record, const Stamp& stamp) {
  ByteReader reader(record.body);
  const Time end = stamp.time.value_or(kEndOfTime);
  if (record.kind == PERF_RECORD_LOST) {
    Losses& losses = losses_[cpu_of(reader.word())];
    const uint64_t lost = sum(0, reader.word());
    losses.reported = sum(losses.reported, lost);
    add({last_on(stamp.cpu), end, stamp.cpu, GapReason::lost, lost});
  } else if (record.kind == PERF_RECORD_LOST_SAMPLES && (record.misc & kFiltered) == 0) {
    const uint64_t lost = sum(0, reader.word());
    // At the end perf adds one such record for each event, with no time and the total that was lost.
    if (stamp.time.value_or(Time{}) == Time{}) {
      losses_[stamp.cpu].total = sum(losses_[stamp.cpu].total, lost);
    } else {
      add({last_on(stamp.cpu), end, stamp.cpu, GapReason::lost, lost, {{TypeId{stamp.event}, lost}}});
    }
  } else if (record.kind == PERF_RECORD_THROTTLE || record.kind == PERF_RECORD_UNTHROTTLE) {
    const Time time = std::clamp(reader.take<Time>(), Time{}, kEndOfTime);
    const uint64_t id = reader.word();
    Gap gap{time, time, stamp.cpu, GapReason::throttled, 0, {{TypeId{stamp.event}}}};
    if (record.kind == PERF_RECORD_THROTTLE && throttled_.size() < kMostGaps) {
      throttled_.try_emplace(id, std::move(gap));
    } else if (const auto begun = throttled_.extract(id)) {
      gap.begin = begun.mapped().begin;
      add(std::move(gap));
    }
  }
}

void GapFinder::saw(const Stamp& stamp, bool is_sample) {
  const Time time = stamp.time.value_or(Time{});
  if (time == Time{}) return;
  if (unreadable_) [[unlikely]] {
    // If time goes back, another ring buffer starts here, and the bad record may belong to either.
    unreadable_->end = time >= previous_ ? time : kEndOfTime;
    unreadable_->begin = std::min(time, previous_);
    add(*std::exchange(unreadable_, std::nullopt));
  }
  previous_ = time;
  latest_ = std::max(latest_, time);
  if (stamp.cpu == Cpu::none) return;
  if (raw(stamp.cpu) >= rings_.size()) rings_.resize(size_t{raw(stamp.cpu)} + 1);
  RingBuffer& ring = rings_[raw(stamp.cpu)];
  ring.last = time;
  if (!is_sample) return;
  ring.first_sample = std::min(ring.first_sample.value_or(time), time);
  ring.last_sample = std::max(ring.last_sample, time);
}

void GapFinder::saw_unreadable() {
  if (!unreadable_) unreadable_ = {previous_, kEndOfTime, Cpu::none, GapReason::damaged};
  ++unreadable_->lost;
}

// This round copied every ring buffer, so all events up to the previous round's latest are now in the file.
void GapFinder::end_round() { complete_ = std::exchange(latest_of_last_round_, latest_); }

Time GapFinder::complete_up_to(size_t cpus) const {
  std::vector<Time> lasts;
  for (const RingBuffer& ring : rings_) {
    if (ring.last != Time{}) lasts.push_back(ring.last);
  }
  return lasts.empty() || lasts.size() < cpus ? complete_ : std::max(complete_, std::ranges::min(lasts));
}

void GapFinder::add_edges(TimeRange span, bool rings_were_overwritten) {
  std::vector<Duration> from_start, to_end;
  for (const RingBuffer& ring : rings_) {
    if (!ring.first_sample) continue;
    from_start.push_back(*ring.first_sample - span.begin);
    to_end.push_back(span.end - ring.last_sample);
  }
  if (from_start.size() < 2) return;
  const Duration lead = last_reachable(from_start, rings_were_overwritten ? Duration::max() : kLongestStep);
  const Duration tail = last_reachable(to_end, kLongestStep);
  if (lead > 0ns) add({span.begin, span.begin + lead - 1ns, Cpu::none, GapReason::edge});
  if (tail > 0ns) add({span.end - tail + 1ns, span.end, Cpu::none, GapReason::edge});
}

// The kernel reports a loss with the next record that fits, so a final loss shows only in perf's total.
void GapFinder::add_final_losses() {
  // If the samples carry no id, as with a single event, the totals name no CPU and stand for all.
  if (const auto of_all = losses_.find(Cpu::none); of_all != losses_.end()) {
    for (const auto& [cpu, losses] : losses_) {
      if (cpu != Cpu::none && losses.total == 0)
        of_all->second.reported = sum(of_all->second.reported, losses.reported);
    }
  }
  for (const auto& [cpu, losses] : losses_) {
    if (losses.total > losses.reported)
      add({last_on(cpu), kEndOfTime, cpu, GapReason::lost, losses.total - losses.reported});
  }
}

std::vector<Gap> GapFinder::finish(TimeRange span, bool follows_threads) {
  if (unreadable_) add(*unreadable_);
  for (auto& [id, gap] : throttled_) {
    gap.end = follows_threads ? gap.begin + kLongestThreadThrottle : kEndOfTime;
    add(gap);
  }
  add_final_losses();
  for (Gap& gap : gaps_) {
    gap.begin = std::clamp(gap.begin, span.begin, span.end);
    gap.end = std::clamp(gap.end, span.begin, span.end);
  }
  std::ranges::stable_sort(gaps_, {}, &Gap::begin);
  return std::move(gaps_);
}

}  // namespace kreel::analyzer::perf_data
