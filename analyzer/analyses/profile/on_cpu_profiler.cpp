// Counts the samples of a clock, or of the CPU's cycles.
#include <algorithm>
#include <tuple>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/profile/profiler_kinds.h"
#include "analyzer/analyses/profile/stack_weights.h"
#include "analyzer/models/kernel/kernel_frames.h"
#include "analyzer/replay/partial_recording.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostBusySeconds = 1'000'000;

const EventType& choose_samples(const Replay& replay) {
  const EventType* best = find_cpu_samples(replay.info());
  if (best == nullptr)
    throw MissingEvents(replay, "CPU samples (--off-cpu, --leaks and -e show other stacks)",
                        "--preset profile -a");
  return *best;
}

class OnCpuProfiler final : public Profiler {
 public:
  OnCpuProfiler(Replay& replay, const ProfileOptions& options)
      : replay_(replay),
        options_(options),
        weights_(replay, options_),
        type_(choose_samples(replay)),
        period_(sampling_period_of(type_)),
        cycles_(is_clock(type_) ? nullptr : type_.find_integer(sample_field::kPeriod)) {
    if (options.busier_than && !period_)
      throw MissingEvents(replay, "clock samples, which --min-busy needs", "--preset profile -a");
    replay.on(type_, [this](const Event& event) { on_sample(event); }, Edges::include);
  }

  Profile profile() override {
    for (uint32_t cpu = 0; cpu < seconds_.size(); ++cpu) close_second(Cpu{cpu}, replay_.observed_end());
    std::ranges::sort(busy_seconds_, {}, [](const BusySecond& one) { return std::pair(one.start, one.cpu); });
    Profile profile{.title = cycles_ != nullptr ? "CPU cycles" : "On-CPU time",
                    .unit = cycles_ != nullptr ? WeightUnit::count : WeightUnit::samples,
                    .sample_period = period_,
                    .counted = cycles_ != nullptr ? "cycles" : "",
                    .is_grouped = options_.grouping != Grouping::none,
                    .tree = weights_.tree(),
                    .idle_samples = idle_samples_,
                    .busy_seconds = busy_seconds_};
    if (!type_.attributes.has("stack"))
      profile.warnings.push_back(
          {WarningCode::no_stacks, "the samples have no stacks, so callers are unknown; record with -g"});
    if (type_.attributes.has("exclude-user") && !options_.exclude_user)
      profile.warnings.push_back({WarningCode::partial_recording, "time in user code was not sampled"});
    if (type_.attributes.has("exclude-kernel") && !options_.exclude_kernel)
      profile.warnings.push_back({WarningCode::partial_recording, "time in the kernel was not sampled"});
    return profile;
  }

  void clear() override {
    weights_.clear();
    busy_seconds_.clear();
    idle_samples_ = 0;
  }

 private:
  // One CPU's samples, held until it is known how busy the second was.
  struct Second {
    TimeRange time{Time{}, Time{}};
    uint64_t busy_samples = 0;
    std::vector<WeighedStack> samples;
  };

  // The idle task counts as busy while it runs a softirq.
  bool is_idle(const Event& event, StackId stack) {
    if (event.task->tid != Tid::idle) return false;
    const auto [entry, is_new] = idle_stacks_.try_emplace(stack);
    if (is_new) entry->second = !is_in_softirq(replay_.name(stack));
    return entry->second;
  }

  bool is_in_excluded_mode(const Event& event) const {
    if (event.stack == nullptr) return false;
    return event.stack->location->kind == LocationKind::kernel ? options_.exclude_kernel
                                                               : options_.exclude_user;
  }

  void on_sample(const Event& event) {
    const bool is_selected = replay_.selection().has(event) && !is_in_excluded_mode(event);
    if (options_.busier_than ? event.cpu == Cpu::none : !is_selected) return;
    const StackId stack = replay_.stacks().keep(event.stack);
    const bool idles = is_idle(event, stack);
    Second* second = options_.busier_than ? &second_of(event) : nullptr;
    if (second != nullptr) second->busy_samples += !idles;
    if (!is_selected) return;
    if (idles && !options_.includes_idle) {
      ++idle_samples_;
      return;
    }
    const WeighedStack sample{stack, weights_.group_of(*event.task, event.cpu)};
    if (second != nullptr) return second->samples.push_back(sample);
    weights_.add(sample, cycles_ != nullptr ? event.record.integer(*cycles_) : 1);
  }

  Second& second_of(const Event& event) {
    if (raw(event.cpu) >= seconds_.size()) seconds_.resize(size_t{raw(event.cpu)} + 1);
    Second& second = seconds_[raw(event.cpu)];
    if (event.time >= second.time.end) {
      close_second(event.cpu, second.time.end);
      const Time begin =
          replay_.origin() + std::chrono::floor<std::chrono::seconds>(elapsed(replay_.origin(), event.time));
      second.time = {begin, begin + 1s};
    }
    return second;
  }

  // An idle CPU may give no samples, so compare the busy samples with the elapsed time, not with all samples.
  void close_second(Cpu cpu, Time now) {
    Second& second = seconds_[raw(cpu)];
    const Time end = std::clamp(now, second.time.begin, second.time.end);
    const double possible = std::max<double>(1, static_cast<double>((end - second.time.begin) / *period_));
    const double percent = std::min(100.0, 100 * static_cast<double>(second.busy_samples) / possible);
    if (percent >= *options_.busier_than && !second.samples.empty()) {
      for (const WeighedStack& sample : second.samples) weights_.add(sample, 1);
      if (busy_seconds_.size() < kMostBusySeconds) busy_seconds_.push_back({second.time.begin, cpu, percent});
    }
    second.time.begin = end;
    second.busy_samples = 0;
    second.samples.clear();
  }

  Replay& replay_;
  ProfileOptions options_;
  StackWeights weights_;
  const EventType& type_;
  std::optional<Duration> period_;
  const Field* cycles_;

  absl::flat_hash_map<StackId, bool> idle_stacks_;
  uint64_t idle_samples_ = 0;
  std::vector<Second> seconds_;  // by CPU
  std::vector<BusySecond> busy_seconds_;
};

}  // namespace

std::unique_ptr<Profiler> make_on_cpu_profiler(Replay& replay, const ProfileOptions& options) {
  return std::make_unique<OnCpuProfiler>(replay, options);
}

}  // namespace kreel::analyzer
