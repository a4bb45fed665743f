// Adds up all the time of the threads that did something, running or not, by stack. Or else only the running
// time of all threads.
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
    weights_.clear();
    const TimeRange window = intersection(model_.window(), {.begin = interval_begin_});
    const bool is_wall = options_.kind == ProfileKind::wall;
    Warnings warnings;
    is_wall ? add_all_time(window, warnings) : add_running_time(window);
    return {.title = is_wall ? "Wall-clock time" : "Running time",
            .unit = WeightUnit::nanoseconds,
            .is_grouped = options_.grouping != Grouping::none,
            .tree = weights_.tree(),
            .warnings = std::move(warnings)};
  }

  void clear() override { interval_begin_ = model_.window().end; }

 private:
  void add(const TimePart& part, LabelId leaf) {
    weights_.add({part.stack, weights_.group_of(part.account->task, part.cpu), leaf},
                 static_cast<uint64_t>(to_duration(part.time).count()));
  }

  void add_all_time(TimeRange window, Warnings& warnings) {
    const BusyThreads busy(model_, window);
    for (const ThreadTime& thread : busy.threads) {
      for (const TimePart& part : thread.parts) add(part, labels_[raw(part.kind)]);
    }
    warnings = busy.warnings;
  }

  void add_running_time(TimeRange window) {
    model_.visit_runs(window, [this](const TimePart& part) { add(part, LabelId::none); });
  }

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
