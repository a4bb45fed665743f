#include "analyzer/analyses/profile/profile_analysis.h"

#include <algorithm>
#include <charconv>

#include "analyzer/replay/empty_selection.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::vector<TaskState> parse_states(std::string_view text) {
  constexpr std::array kStates{TaskState::sleeping, TaskState::blocked, TaskState::idle, TaskState::stopped,
                               TaskState::runnable};
  std::vector<TaskState> states;
  for (const std::string_view name : split(text, ',')) {
    const auto* state = std::ranges::find_if(kStates, [&](TaskState one) {
      return name == to_string(one) || (name == "R" && one == TaskState::runnable);
    });
    if (state == kStates.end()) throw UsageError("expected a list of S, D, I, T and R");
    states.push_back(*state);
  }
  return states;
}

void check(const ProfileOptions& options) {
  const auto needs = [&](bool is_given, ProfileKind kind, std::string_view message) {
    if (is_given && options.kind != kind) throw UsageError(std::string(message));
  };
  needs(options.busier_than || options.includes_idle, ProfileKind::on_cpu,
        "--min-busy and --idle are for on-CPU time");
  needs(!options.states.empty(), ProfileKind::off_cpu, "--state needs --off-cpu");
  needs(options.includes_uncertain || options.leaks != LeakOptions{}, ProfileKind::leaks,
        "--uncertain, --alloc, --free and --min-age need --leaks");
  needs(!options.weight_field.empty(), ProfileKind::events, "--weight needs -e, to name the events");
  if (options.exclude_user && options.exclude_kernel)
    throw UsageError("--exclude-user and --exclude-kernel together leave nothing to show");
}

}  // namespace

void ProfileAnalysis::declare(Options& options) {
  options.flag("--on-cpu", "Measure CPU time (the default)", is_on_cpu_);
  options.flag("--running", "Measure CPU time as the scheduler counts it, even where samples are missing",
               is_running_);
  options.flag("--off-cpu", "Measure time spent asleep or waiting for a CPU", is_off_cpu_);
  options.flag("--wall", "Measure running and waiting time together", is_wall_);
  options.flag("--leaks", "Measure bytes that were never freed", is_of_leaks_);
  options.value("-e,--event", "SELECTOR", "Count these events by stack trace", collect(options_.selectors));
  declare_grouping(options, [this](Grouping grouping) { grouping_ = grouping; });
  options.flag("--exclude-user", "Leave out user frames, and samples in user code", options_.exclude_user);
  options.flag("--exclude-kernel", "Leave out kernel frames, and samples in the kernel",
               options_.exclude_kernel);
  options.value("--min-busy", "PERCENT", "Only the seconds in which a CPU was at least this busy",
                store(options_.busier_than, parse_percent));
  options.flag("--idle", "Keep the samples of idle CPUs", options_.includes_idle);
  options.value("--state", "STATE[,STATE]",
                "With --off-cpu: states among S, D, I, T and R (default: all but I)",
                [this](std::string_view text) {
                  for (const TaskState state : parse_states(text)) options_.states.push_back(state);
                });
  options.value("--weight", "FIELD",
                "With -e: add up this field (default: count the events, or a counter's periods)",
                store(options_.weight_field));
  options.flag("--uncertain", "With --leaks: include objects that may not be leaks, grouped by reason",
               options_.includes_uncertain);
  options_.leaks.declare(options);
}

void ProfileAnalysis::adjust(RecordingNeeds& needs) const {
  if (is_off_cpu_) needs.preset = "sched";
  if (is_wall_ || is_running_) needs.preset = "default";
  if (is_of_leaks_) needs.preset = "kmemleak";
  if (!options_.selectors.empty()) needs.arguments.emplace_back("-g");
}

bool ProfileAnalysis::has_weighing_options() const {
  return is_on_cpu_ || is_off_cpu_ || is_wall_ || is_running_ || is_of_leaks_ || grouping_ ||
         options_.exclude_user || options_.exclude_kernel || options_.includes_idle || options_.busier_than ||
         !options_.states.empty() || !options_.weight_field.empty() || options_.includes_uncertain ||
         options_.leaks != LeakOptions{};
}

void ProfileAnalysis::start(Replay& replay) {
  // Indexed by ProfileKind.
  const std::array asked{is_on_cpu_, is_off_cpu_, is_of_leaks_, !options_.selectors.empty(),
                         is_wall_,   is_running_};
  if (std::ranges::count(asked, true) > 1)
    throw UsageError("give only one of --on-cpu, --running, --off-cpu, --wall, --leaks and -e");
  if (const auto* kind = std::ranges::find(asked, true); kind != asked.end())
    options_.kind = static_cast<ProfileKind>(kind - asked.begin());
  if (is_of_leaks_ && grouping_.value_or(Grouping::none) != Grouping::none)
    throw UsageError("leaks are grouped by stack, so --by does not apply; choose tasks with --pid or --comm");
  options_.grouping = grouping_.value_or(options_.grouping);
  check(options_);
  profiler_ = make_profiler(replay, options_);
}

Profile ProfileAnalysis::profile(const Replay& replay) {
  Profile result = profiler_->profile();
  if (result.tree.total() == 0 && !is_of_leaks_) warn_of_empty_selection(replay, "stack", result.warnings);
  return result;
}

}  // namespace kreel::analyzer
