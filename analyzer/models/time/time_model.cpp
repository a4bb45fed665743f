#include "analyzer/models/time/time_model.h"

#include <map>

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// The kernel's own account of a thread lags by up to a tick at both ends of a period.
constexpr double kPeriodError = 5e6;
// That account starts a wait for a CPU only once the thread is on a run queue. Getting there from the wakeup
// can take this long if the CPU is idle, above all in a virtual machine.
constexpr double kWakeupLatency = 25e3;
// It also counts the switch to the thread as running time, whereas the events count it as part of the wait.
// That is up to about 4 us a switch in a virtual machine that records every switch.
constexpr double kSwitchTime = 5e3;

void scale(TimePart& part, double factor) {
  part.time *= factor;
  part.variance *= factor * factor;
  part.bias *= factor;
}

// Gives `fraction` of each of the first parts that `fraction_of` chooses to another kind.
void split_off(std::vector<TimePart>& parts, TimeKind kind,
               const std::function<double(const TimePart&)>& fraction_of) {
  for (size_t i = 0, count = parts.size(); i < count; ++i) {
    const double fraction = fraction_of(parts[i]);
    if (fraction <= 0) continue;
    parts[i].is_estimated |= fraction < 1;
    TimePart& other = fraction < 1 ? parts.emplace_back(TimePart(parts[i])) : parts[i];
    other.kind = kind;
    other.is_inferred = true;
    if (fraction >= 1) continue;
    scale(other, fraction);
    other.count *= fraction;
    scale(parts[i], 1 - fraction);
    parts[i].count *= 1 - fraction;
  }
}

// A short block often ends before the recorder has read its stack. The nearest sampled block of the same
// thread that has a stack then stands in for it.
StackId borrowed_stack(const Account& account, const Booking& booking) {
  constexpr ptrdiff_t kMostSearched = 1024;
  const ptrdiff_t position = &booking - account.bookings.data();
  StackId stack = StackId::none;
  Duration nearest = 3s;
  for (ptrdiff_t i = std::max(position - kMostSearched, ptrdiff_t{0});
       i < std::min(position + kMostSearched, std::ssize(account.bookings)); ++i) {
    const Booking& other = account.bookings[static_cast<size_t>(i)];
    const Duration distance = abs(other.range.begin - booking.range.begin);
    if (other.basis != Basis::period || other.state != booking.state || other.stack == StackId::none ||
        distance >= nearest)
      continue;
    nearest = distance;
    stack = other.stack;
  }
  return stack;
}

// One thread's weighed bookings, while they are being fitted together.
struct Draft {
  std::vector<TimePart> waits, runs, samples;
  double proven = 0, proven_running = 0;
  double noted = 0, noted_running = 0, noted_roughly = 0;
};

// Notes of periods fill what the spans leave. If the weights take only a piece of a period, the CPU samples
// say better how long the thread ran in that piece. They also stand for the time that no note covers.
double fit_notes(Draft& draft, double total, double& variance) {
  const double room = std::max(0.0, total - draft.proven), sampled = time_of(draft.samples);
  const double covered = std::min(draft.noted, room), fit = draft.noted > 0 ? covered / draft.noted : 0;
  const double unproven = std::max(0.0, sampled - draft.proven_running);
  double running = draft.noted_running * fit;
  const bool trusts_samples = draft.noted_roughly > draft.noted / 2 && draft.noted > draft.noted_running;
  if (trusts_samples) running = std::min(unproven, covered);
  const double noted_waits = draft.noted - draft.noted_running;
  for (TimePart& part : draft.waits) {
    if (part.is_estimated) scale(part, (covered - running) / noted_waits);
  }
  // Where every switch is recorded, what is left is rounding, or a gap in which samples are missing too.
  const double more = room - covered > total / 100 ? std::clamp(unproven - running, 0.0, room - covered) : 0;
  double sample_variance = 0;
  for (const TimePart& sample : draft.samples) sample_variance += sample.variance;
  if (sampled > 0) variance += sample_variance * ((trusts_samples ? running : 0) + more) / sampled;
  for (const TimePart& run : draft.runs) variance += trusts_samples ? 0 : run.variance;
  return running + more;
}

}  // namespace

TimeWeights weights_of(std::span<const TimePart> parts) {
  std::vector<TimeWeights::Piece> pieces;
  for (const TimePart& part : parts) {
    if (part.range.end > part.range.begin)
      pieces.push_back({part.range, part.time / nanoseconds_in(part.range)});
  }
  return TimeWeights(pieces);
}

double time_of(std::span<const TimePart> parts) {
  double sum = 0;
  for (const TimePart& part : parts) sum += part.time;
  return sum;
}

double stolen_share(const CounterHistory& counters, TimeRange range) {
  const double stolen = counters.increase("cpu.steal_ns", range);
  double busy = stolen;
  for (const char* name : {"cpu.user_ns", "cpu.nice_ns", "cpu.system_ns", "cpu.irq_ns", "cpu.softirq_ns"})
    busy += stolen > 0 ? counters.increase(name, range) : 0;
  return stolen > 0 ? stolen / busy : 0;
}

TimeModel::TimeModel(Replay& replay)
    : replay_(replay),
      ledger_(replay),
      counters_(replay.model<CounterHistory>()),
      limits_(replay, counters_),
      kinds_(replay.model<WaitKinds>()) {}

void TimeModel::refresh() {
  ledger_.refresh();
  counters_.refresh();
}

TimeRange TimeModel::window() const {
  return intersection(replay_.selection().range, {replay_.observed_begin(), replay_.observed_end()});
}

bool TimeModel::is_selected(const Account& account) const {
  const Selection& selection = replay_.selection();
  const bool is_recorder =
      account.task.pid != Pid::unknown && account.task.pid == replay_.info().recorder_pid;
  const auto was_on_cpu = [&](const Booking& one) {
    return one.cpu != Cpu::none && selection.has_cpu(one.cpu);
  };
  if (!selection.cpus.empty() && std::ranges::none_of(account.bookings, was_on_cpu) &&
      !(account.open && was_on_cpu(*account.open))) {
    return false;
  }
  return selection.restricts_tasks() ? selection.has_task(account.task) : account.in_scope && !is_recorder;
}

// The processes of one program, such as PostgreSQL's, hand over their own locks with signals. A timer's
// signal may interrupt such a wait, for example to check for deadlocks. The wait then resumes at once.
const Booking* TimeModel::find_lock_handover(const Account& account, const Booking& signalled) {
  constexpr ptrdiff_t kMostFollowing = 8;
  const Booking* sleep = &signalled;
  if (sleep->waker == nullptr) {
    const Booking* last = sleep + std::min(kMostFollowing, std::to_address(account.bookings.end()) - sleep);
    const Booking* next = std::find_if(sleep + 1, last, [&](const Booking& one) {
      return one.state == signalled.state && one.range.end > signalled.range.end;
    });
    if (next == last || next->range.begin > signalled.range.end + 10ms) return nullptr;
    sleep = next;
  }
  const bool is_from_its_like = sleep->waker != nullptr && sleep->waker->task.comm == account.task.comm;
  return is_from_its_like && kinds_.by_waker(sleep->state, sleep->waker_stack) == TimeKind::user_lock
             ? sleep
             : nullptr;
}

void TimeModel::classify(const Booking& booking, TimePart& part) {
  if (booking.basis == Basis::period && booking.state == TaskState::blocked &&
      booking.stack == StackId::none) {
    part.stack = borrowed_stack(*part.account, booking);
    part.is_inferred = part.stack != StackId::none;
  }
  part.kind = kinds_.by_stack(booking.state, part.stack);
  if (part.kind != TimeKind::idle && part.kind != TimeKind::unknown) return;
  const std::optional<TimeKind> by_waker = kinds_.by_waker(booking.state, booking.waker_stack);
  if (by_waker == TimeKind::user_lock) {
    const Booking* handover = find_lock_handover(*part.account, booking);
    if (handover == nullptr) return;
    part.waker = handover->waker;
    part.source = handover->source;
    part.is_inferred = true;
  }
  part.kind = by_waker.value_or(part.kind);
}

TimePart TimeModel::weigh(const Account& account, const Booking& booking, const TimeWeights& weights) {
  const double fraction = weights.over(booking.range) / nanoseconds_in(booking.range);
  TimePart part{.account = &account,
                .state = booking.state,
                .range = intersection(booking.range, weights.extent()),
                .time = booking.time * fraction,
                .count = booking.count == 1 ? 1 : booking.count * fraction,
                .is_estimated = booking.basis != Basis::span,
                .cpu = booking.cpu,
                .stack = booking.stack,
                .waker = booking.waker,
                .source = booking.source};
  if (part.time <= 0) return part;
  if (booking.basis == Basis::period) part.variance = kPeriodError * kPeriodError * fraction;
  if (booking.basis == Basis::period && booking.state == TaskState::runnable)
    part.bias = std::min(part.count * kWakeupLatency, std::max(0.0, weights.over(booking.range) - part.time));
  if (booking.basis == Basis::period && booking.state == TaskState::running)
    part.bias = part.count * kSwitchTime;
  if (booking.samples > 0) part.variance += part.time * part.time / std::max(1.0, booking.samples * fraction);
  classify(booking, part);
  return part;
}

std::vector<TimePart> TimeModel::parts(const Account& account, const TimeWeights& weights) {
  const TimeRange extent = weights.extent();
  Draft draft;
  const auto add = [&](const Booking& booking) {
    if (!extent.touches(booking.range.begin, booking.range.end)) return;
    const TimePart part = weigh(account, booking, weights);
    if (part.time <= 0) return;
    if (booking.basis == Basis::sample) return draft.samples.push_back(part);
    const bool is_run = booking.state == TaskState::running, is_span = booking.basis == Basis::span;
    (is_run ? draft.runs : draft.waits).push_back(part);
    (is_span ? draft.proven : draft.noted) += part.time;
    if (is_run) (is_span ? draft.proven_running : draft.noted_running) += part.time;
    if (!is_span && length_of(extent) < 1s) draft.noted_roughly += part.time;
  };
  std::ranges::for_each(account.bookings, add);
  if (account.open) add(*account.open);

  const TimeRange life = intersection({std::max(account.task.birth, account.since), account.exit}, extent);
  const double total =
      account.is_pool ? draft.proven + std::max(draft.noted, time_of(draft.samples) - draft.proven_running)
                      : std::max(weights.over(life), draft.proven);
  double variance = 0, bias = 0;
  for (TimePart& run : draft.runs) bias += std::exchange(run.bias, 0);
  const double estimated = fit_notes(draft, total, variance), running = draft.proven_running + estimated;
  // The samples divide the running time among stacks, and so among kinds.
  std::vector<TimePart> all = std::move(draft.waits);
  const size_t first_run = all.size();
  const double sampled = time_of(draft.samples);
  const bool is_mixed =
      std::ranges::any_of(draft.samples, [](const TimePart& one) { return one.kind != TimeKind::on_cpu; });
  std::vector<TimePart>& runs = sampled > 0 ? draft.samples : draft.runs;
  for (const double sum = time_of(runs); TimePart & part : runs) {
    scale(part, running / sum);
    part.is_estimated = estimated > 0 || is_mixed;
    if (part.kind == TimeKind::on_cpu || sampled == 0) part.variance = 0;
    variance += part.variance;
    if (part.time > 0) all.push_back(part);
  }
  const auto own = std::find_if(all.begin() + static_cast<ptrdiff_t>(first_run), all.end(),
                                [](const TimePart& one) { return one.kind == TimeKind::on_cpu; });
  if (own != all.end()) std::tie(own->variance, own->bias) = std::pair(variance, bias);
  if (const double unseen = total - time_of(all); unseen >= 1)
    all.push_back({.account = &account, .range = life, .time = unseen});
  split_by_limits(all, account, extent);
  split_off_steal(all, extent);
  return all;
}

void TimeModel::visit_runs(TimeRange window, const std::function<void(const TimePart&)>& visit) {
  const Selection& selection = replay_.selection();
  const TimeWeights weights(window);
  for (const Account& account : accounts()) {
    if (selection.restricts_tasks() ? !selection.has_task(account.task) : !account.in_scope) continue;
    for (const TimePart& part : parts(account, weights)) {
      if (part.state == TaskState::running && selection.has_cpu(part.cpu)) visit(part);
    }
  }
}

// A throttled task looks like any other that waits for a CPU or a disk. Only its cgroup's counters tell, and
// they are read about once a second.
void TimeModel::split_by_limits(std::vector<TimePart>& parts, const Account& account,
                                TimeRange extent) const {
  constexpr double kNearlyAll = 0.7;
  if (parts.empty() || !limits_.may_limit(account.task)) return;
  const auto second_of = [](const TimePart& part) {
    return std::chrono::floor<std::chrono::seconds>(part.range.begin + length_of(part.range) / 2);
  };
  std::map<Time, std::pair<TimeRange, double>> seconds;  // the waits for a CPU: their extent and their sum
  for (const TimePart& part : parts) {
    if (part.kind != TimeKind::cpu_wait) continue;
    auto& [range, time] = seconds.try_emplace(second_of(part), part.range, 0).first->second;
    range = hull(range, part.range);
    time += part.time;
  }
  for (auto& [second, waits] : seconds) {
    const TimeRange range = intersection(hull(waits.first, {second, second + 1s}), extent);
    waits.second = limits_.throttled_time(account.task, range) / waits.second;
  }
  split_off(parts, TimeKind::throttled, [&](const TimePart& part) {
    const double fraction = part.kind == TimeKind::cpu_wait ? seconds.at(second_of(part)).second : 0;
    return fraction >= kNearlyAll ? 1 : fraction;
  });
  std::map<Time, bool> at_limit;
  split_off(parts, TimeKind::io_limit, [&](const TimePart& part) {
    if (part.kind != TimeKind::disk && part.kind != TimeKind::page_fault) return 0.0;
    const auto [entry, is_new] = at_limit.try_emplace(second_of(part));
    if (is_new) entry->second = limits_.io(account.task, {entry->first, entry->first + 1s}).has_value();
    return entry->second ? 1.0 : 0.0;
  });
}

void TimeModel::split_off_steal(std::vector<TimePart>& parts, TimeRange extent) const {
  constexpr double kNoticeable = 0.05;
  const bool has_run = std::ranges::count(parts, TimeKind::on_cpu, &TimePart::kind) > 0;
  const double share = has_run ? stolen_share(counters_, extent) : 0;
  if (share < kNoticeable) return;
  split_off(parts, TimeKind::steal,
            [&](const TimePart& part) { return part.kind == TimeKind::on_cpu ? share : 0; });
}

}  // namespace kreel::analyzer
