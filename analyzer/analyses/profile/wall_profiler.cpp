// Adds up all the time of the threads that did something, running or not, by stack.
#include <fmt/core.h>

#include "analyzer/analyses/profile/profiler_kinds.h"
#include "analyzer/analyses/profile/stack_weights.h"
#include "analyzer/models/time/busy_threads.h"

namespace kreel::analyzer {
namespace {

class WallProfiler final : public Profiler {
 public:
  WallProfiler(Replay& replay, const ProfileOptions& options)
      : options_(options), model_(replay.model<TimeModel>()), weights_(replay, options_) {
    require_waits(model_);
    for (uint8_t kind = 0; kind < kTimeKinds; ++kind) {
      if (TimeKind{kind} != TimeKind::on_cpu)
        labels_[kind] = weights_.label(fmt::format("[{}]", to_string(TimeKind{kind})));
    }
  }

  Profile profile() override {
    model_.refresh();
    const BusyThreads busy(model_, intersection(model_.window(), {.begin = interval_begin_}));
    weights_.clear();
    for (const ThreadTime& thread : busy.threads) {
      for (const TimePart& part : thread.parts) {
        weights_.add({part.stack, weights_.group_of(thread.account->task, part.cpu), labels_[raw(part.kind)]},
                     static_cast<uint64_t>(to_duration(part.time).count()));
      }
    }
    Profile profile{.title = "Wall-clock time",
                    .unit = WeightUnit::nanoseconds,
                    .is_grouped = options_.grouping != Grouping::none,
                    .tree = weights_.tree()};
    profile.warnings = busy.warnings;
    return profile;
  }

  void clear() override { interval_begin_ = model_.window().end; }

 private:
  ProfileOptions options_;
  TimeModel& model_;
  StackWeights weights_;
  std::array<LabelId, kTimeKinds> labels_{};
  Time interval_begin_{};
};

}  // namespace

std::unique_ptr<Profiler> make_wall_profiler(Replay& replay, const ProfileOptions& options) {
  return std::make_unique<WallProfiler>(replay, options);
}

}  // namespace kreel::analyzer
