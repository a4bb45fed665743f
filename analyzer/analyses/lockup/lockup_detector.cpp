#include "analyzer/analyses/lockup/lockup_detector.h"

#include <algorithm>

#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/replay/history.h"
#include "analyzer/replay/symbols/kernel_symbol.h"
#include "format/system/kernel/common_flags.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostMessages = 1000;
constexpr size_t kMostTimerFunctions = 4096;

// Whether another CPU was paused for most of the same time, as happens when a whole virtual machine pauses.
bool is_shared(const Lockup& silence, const std::vector<Lockup>& pauses) {
  return std::ranges::any_of(pauses, [&](const Lockup& pause) {
    const Duration both = elapsed(std::max(pause.start, silence.start), std::min(pause.end(), silence.end()));
    return pause.cpu != silence.cpu && both >= silence.duration / 10 * 9;
  });
}

Duration default_silence(const LockupSources& sources) {
  if (sources.clock == nullptr) return 1s;
  return std::max(std::clamp<Duration>(5 * sources.clock_period, 10ms, 60ms), 2 * sources.clock_period);
}

Lockup as_hung_task(const TaskSpan& span) {
  Lockup lockup{.kind = LockupKind::hung_task,
                .cpu = span.cpu,
                .start = span.begin,
                .duration = span.duration(),
                .ongoing = span.ends == Bound::edge,
                .began_earlier = span.begins != Bound::seen,
                .task = span.task};
  lockup.stacks.add(span.stack);
  return lockup;
}

}  // namespace

LockupThresholds::LockupThresholds(const LockupSources& sources, std::optional<Duration> than)
    : soft(than.value_or(1s)),
      irq_off(than.value_or(default_silence(sources))),
      hung(than.value_or(2s)),
      are_defaults(!than) {}

LockupDetector::LockupDetector(Replay& replay, std::optional<Duration> than, Watch watch)
    : replay_(replay),
      sources_(replay.info()),
      thresholds_(sources_, than),
      silent_(replay, sources_, thresholds_.irq_off, found_, pauses_) {
  if (watch == Watch::everything) {
    soft_.emplace(replay, sources_, thresholds_.soft, found_);
    watch_tasks();
    watch_console();
  }
  watch_samples();
  watch_timers();
  watch_scheduler();
}

CpuSample LockupDetector::read_sample(const Event& event) {
  CpuSample sample{event.time, event.cpu, event.task};
  sample.in_kernel = event.stack != nullptr && event.stack->location->kind == LocationKind::kernel;
  if (!sample.in_kernel) return sample;
  StackTable& stacks = replay_.stacks();
  sample.stack = stacks.keep(event.stack);
  if (raw(sample.stack) >= sites_.size()) sites_.resize(2 * size_t{raw(sample.stack)});
  StackId& site = sites_[raw(sample.stack)];
  if (site == StackId::none) {
    // Use the function as well as its callers: an indirect call, as for an ioctl, can reach many functions.
    const Location& place = *event.stack->location;
    const Symbol* function = place.mapping != nullptr
                                 ? event.symbols->symbol(*place.mapping->module, place.symbol_offset())
                                 : nullptr;
    const bool is_known = function != nullptr || event.stack->caller != nullptr;
    const auto key = std::pair(stacks.keep(event.stack->caller), function != nullptr ? function->name : "");
    site = is_known ? first_in_site_.try_emplace(key, sample.stack).first->second : sample.stack;
  }
  sample.site = site;
  return sample;
}

void LockupDetector::watch_samples() {
  if (sources_.clock != nullptr) {
    replay_.on(*sources_.clock, [this](const Event& event) {
      if (event.cpu == Cpu::none) return;
      const CpuSample sample = read_sample(event);
      silent_.on_heartbeat(sample);
      if (soft_) soft_->on_sample(sample);
    });
  }
  for (const EventType* type : sources_.nmis) {
    replay_.on(*type, [this](const Event& event) {
      if (event.cpu != Cpu::none) silent_.on_nmi(read_sample(event));
    });
  }
}

LockupDetector::Timer LockupDetector::identify_timer(const Event& event, uint64_t function) {
  if (const auto known = timers_.find(function); known != timers_.end()) return known->second;
  const Symbol* symbol = kernel_symbol(*event.symbols, function);
  if (symbol == nullptr) return Timer::other;
  const Timer timer = symbol->name == "watchdog_timer_fn"      ? Timer::watchdog
                      : symbol->name == "perf_swevent_hrtimer" ? Timer::sampler
                                                               : Timer::other;
  if (timers_.size() < kMostTimerFunctions) timers_.emplace(function, timer);
  return timer;
}

void LockupDetector::watch_timers() {
  for (const EventType* type : sources_.timers) {
    const Field* function = type->find_integer("function");
    const Field* flags = type->find_integer("common_flags");
    replay_.on(*type, [this, function, flags](const Event& event) {
      if (event.cpu == Cpu::none) return;
      const Timer timer = identify_timer(event, event.record.integer(*function));
      if (timer == Timer::sampler) {
        const bool is_wanted =
            flags != nullptr && (event.record.integer(*flags) & common_flags::kNeedResched) != 0;
        if (soft_ && is_wanted) soft_->on_need_resched(event.cpu);
      } else if (timer == Timer::watchdog) {
        const CpuSample sample = read_sample(event);
        if (sources_.clock == nullptr) silent_.on_heartbeat(sample);
        if (soft_ && !sources_.switches.empty()) soft_->on_watchdog_due(event.cpu, event, sample.stack);
      }
    });
  }
}

void LockupDetector::watch_scheduler() {
  for (const EventType* type : sources_.switches) {
    const Field* tid = type->filter.empty() ? type->find_integer("next_pid") : nullptr;
    const Field* comm = type->find_text("next_comm");
    replay_.on(*type, {tid, comm}, [this, tid, comm](const Event& event) {
      if (event.cpu == Cpu::none) return;
      if (tid != nullptr && comm != nullptr) {
        silent_.on_switch(event.cpu, event.time, static_cast<Tid>(event.record.integer(*tid)),
                          event.record.text(*comm));
      } else {
        silent_.on_switch(event.cpu, event.time);
      }
      if (soft_) soft_->on_switch(event);
    });
  }
  if (!soft_ || sources_.switches.empty()) return;
  for (const EventType* type : sources_.wakeups) {
    const Field* comm = type->find_text("comm");
    replay_.on(*type, {comm}, [this, comm](const Event& event) {
      const std::optional<Cpu> cpu = watchdog_thread_cpu(event.record.text(*comm));
      // Ignore wakeups from other CPUs, because the trace may not show the switches on the thread's own CPU.
      if (cpu == event.cpu) soft_->on_watchdog_due(*cpu, event, read_sample(event).stack);
    });
  }
}

void LockupDetector::watch_tasks() {
  scheduler_ = &replay_.model<Scheduler>();
  scheduler_->keep_stacks();
  scheduler_->on_span({TaskState::blocked}, [this](const TaskSpan& span) {
    if (is_hung(span)) found_.add(as_hung_task(span));
  });
}

bool LockupDetector::is_hung(const TaskSpan& span) const {
  if (span.duration() >= thresholds_.hung) return true;
  // People often make a short recording because a task is already hung.
  return thresholds_.are_defaults && span.begins == Bound::edge && span.ends == Bound::edge &&
         span.duration() >= 500ms;
}

void LockupDetector::watch_console() {
  for (const EventType* type : sources_.console) {
    const auto read = [this, text = type->find_text("msg")](const Event& event) {
      auto message = parse_kernel_message(event.time, event.record.text(*text), sources_.watchdog_thresh);
      if (message && messages_.size() < kMostMessages) messages_.push_back(std::move(*message));
    };
    replay_.on(*type, read, Edges::include);
  }
}

LockupResults LockupDetector::results() const {
  LockupResults results{found_.kept(), pauses_.kept(), messages_, silent_.longest_pause(), found_.dropped()};
  const Time now = replay_.observed_end();
  // An unfinished trace may lack the last events of some CPUs, so it gets a wider margin.
  const bool was_ended = replay_.status().complete && !replay_.info().settings.has(history::kWasUnfinished);
  silent_.add_ongoing(results.lockups, now, was_ended ? 1s : 3s);
  if (soft_) soft_->add_ongoing(results.lockups, now);
  if (scheduler_ != nullptr) {
    scheduler_->visit_open_spans([&](const TaskSpan& span) {
      if (span.state != TaskState::blocked) return;
      if (is_hung(span)) {
        results.lockups.push_back(as_hung_task(span));
      } else if (span.ends == Bound::edge && (!sources_.sees_every_switch || span.begins == Bound::gap)) {
        results.blocked_at_end.push_back(as_hung_task(span));
      }
    });
  }
  remove_false_alarms(results);
  match_kernel_messages(results.messages, results.lockups, results.blocked_at_end);
  std::ranges::stable_sort(results.lockups, std::greater{}, &Lockup::duration);
  std::ranges::stable_sort(results.pauses, std::greater{}, &Lockup::duration);
  return results;
}

void LockupDetector::remove_false_alarms(LockupResults& results) const {
  const Duration noise = thresholds_.are_defaults ? std::min<Duration>(2 * results.longest_pause, 200ms) : 0s;
  std::erase_if(results.lockups, [&](Lockup& lockup) {
    if (lockup.kind == LockupKind::soft) {
      // An idle CPU delays no task, unless it is running softirqs.
      return lockup.task && lockup.task->tid == Tid::idle && lockup.stacks.samples() > 0 &&
             !is_in_softirq(lockup.stacks.dominant(replay_).stack);
    }
    if (lockup.kind == LockupKind::hung_task)
      return passes_through(lockup.stacks.dominant(replay_).stack, FunctionRole::freezer);
    if (lockup.certain() || sources_.is_bare_metal) return false;
    if (lockup.duration < noise) {
      lockup.doubt = "the host paused a CPU for about as long at other times";
    } else if (is_shared(lockup, pauses_.kept())) {
      lockup.doubt = "another CPU was paused at the same time";
    } else {
      return false;
    }
    results.pauses.push_back(lockup);
    return true;
  });
}

void LockupDetector::forget() {
  found_ = {};
  pauses_ = {};
  messages_.clear();
}

}  // namespace kreel::analyzer
