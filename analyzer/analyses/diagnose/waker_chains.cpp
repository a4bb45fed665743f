#include "analyzer/analyses/diagnose/waker_chains.h"

#include <algorithm>

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortestBlock = 100ms;
constexpr Duration kShortestSleep = kShortestBlock / 2;
constexpr size_t kMostLinks = 16;
constexpr size_t kKeptChains = 2000;
constexpr size_t kKeptSleeps = 16384;

}  // namespace

WakerChains::WakerChains(Replay& replay) : replay_(replay), forget_at_size_(kKeptSleeps) {
  Scheduler& scheduler = replay.model<Scheduler>();
  scheduler.keep_stacks();
  scheduler.on_span({TaskState::blocked, TaskState::sleeping, TaskState::idle, TaskState::stopped},
                    [this](const TaskSpan& sleep) { on_sleep(sleep); });
}

void WakerChains::on_sleep(const TaskSpan& sleep) {
  if (sleep.duration() < kShortestSleep || sleep.ends != Bound::seen ||
      sleep.waker.source == WakeSource::unknown)
    return;
  if (sleep.state == TaskState::blocked && sleep.duration() >= kShortestBlock)
    chains_.push_back(follow(sleep));
  if (chains_.size() >= 2 * kKeptChains) {
    std::ranges::nth_element(chains_, chains_.begin() + kKeptChains, std::greater{},
                             [](const Chain& chain) { return chain.front().duration(); });
    chains_.resize(kKeptChains);
  }
  last_long_sleep_[sleep.task.tid] = sleep;
  if (last_long_sleep_.size() >= forget_at_size_) forget_old_sleeps(sleep.end);
}

// A waker's own sleep joins the chain only if it covers at least half of the original wait.
WakerChains::Chain WakerChains::follow(const TaskSpan& block) const {
  Chain chain{block};
  while (chain.size() < kMostLinks && chain.back().waker.source == WakeSource::task) {
    const Waker& waker = chain.back().waker;
    const auto found = last_long_sleep_.find(waker.task.tid);
    if (found == last_long_sleep_.end()) break;
    const TaskSpan& sleep = found->second;
    const Duration shared = elapsed(std::max(sleep.begin, block.begin), sleep.end);
    if (sleep.task.birth != waker.task.birth || sleep.end >= waker.time || shared < block.duration() / 2)
      break;
    chain.push_back(sleep);
  }
  return chain;
}

// The wakeups of a chain follow each other closely, so a sleep that ended long ago cannot join a new chain.
void WakerChains::forget_old_sleeps(Time now) {
  std::erase_if(last_long_sleep_, [&](const auto& entry) { return elapsed(entry.second.end, now) > 10s; });
  forget_at_size_ = std::max(kKeptSleeps, 2 * last_long_sleep_.size());
}

std::vector<WakeLink> WakerChains::find(Tid tid, Time end) const {
  const auto chain = std::ranges::find_if(
      chains_, [&](const Chain& one) { return one.front().task.tid == tid && one.front().end == end; });
  std::vector<WakeLink> links;
  if (chain == chains_.end()) return links;
  for (const TaskSpan& sleep : *chain) {
    const Waker& waker = sleep.waker;
    links.push_back({sleep.task, sleep.state, sleep.duration(), replay_.name(sleep.stack), sleep.end,
                     waker.source, waker.source == WakeSource::task ? waker.task : Task{},
                     replay_.name(replay_.stacks().kernel_part(waker.stack))});
  }
  return links;
}

}  // namespace kreel::analyzer
