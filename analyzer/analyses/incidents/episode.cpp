#include "analyzer/analyses/incidents/episode.h"

#include <fmt/core.h>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/models/kernel/function_roles.h"
#include "format/base/units.h"
#include "format/model/overhead_note.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Explaining an episode takes a pass over all threads, so only the worst of each kind are looked at.
constexpr size_t kMostEpisodesOfKind = 48;
// One block of this length is an episode by itself.
constexpr double kNoticeableBlock = 200e6;

// The share of its time that a thread must lose.
double least_share(TimeKind kind) {
  using enum TimeKind;
  if (kind == cpu_wait) return 0.4;
  return kind == throttled || kind == reclaim || kind == compaction || kind == memory_limit ||
                 kind == page_fault
             ? 0.2
             : 0.3;
}

// Most threads never lose much, and this finds that out without naming a stack.
bool may_have_lost(const Account& account, double least) {
  double sum = account.open && account.open->stack != StackId::none ? account.open->time : 0;
  if (account.open && account.open->state == TaskState::runnable) sum += account.open->time;
  for (const Booking& one : account.bookings) sum += one.state != TaskState::idle ? one.time : 0;
  return sum >= least;
}

// A shortage of memory costs time in freeing pages and in reading them again. Both count as the larger of
// them.
void unite_memory_kinds(std::vector<TimePart>& parts) {
  const auto is_of_memory = [](const TimePart& part) {
    return part.kind == TimeKind::reclaim || part.kind == TimeKind::memory_limit ||
           part.kind == TimeKind::page_fault;
  };
  Tally<TimeKind> kinds;
  for (const TimePart& part : parts) kinds.add(part.kind, is_of_memory(part) ? part.time : 0);
  const TimeKind largest = kinds.top();
  for (TimePart& part : parts) part.kind = is_of_memory(part) ? largest : part.kind;
}

void add_episodes(const Scene& scene, const Account& account, std::vector<Episode>& episodes) {
  std::vector<TimePart> lost = scene.model().parts(account, TimeWeights(scene.window));
  std::erase_if(lost,
                [](const TimePart& part) { return !is_loss(part.kind) || part.kind == TimeKind::steal; });
  unite_memory_kinds(lost);
  const auto least = static_cast<double>(scene.least_harm().count());
  for (TimeCause& all : sum_by_kind(lost)) {
    if (all.time < std::min(least, kNoticeableBlock)) continue;
    std::ranges::sort(all.parts, {}, [](const TimePart& part) { return part.range.begin; });
    const TimeWeights weights = weights_of(all.parts);
    auto next = all.parts.begin();
    for (const TimeRange range : weights.dense_stretches(least_share(all.kind), 2s)) {
      if (weights.over(range) < std::min(least, kNoticeableBlock)) continue;
      std::vector<TimePart> parts;
      while (next != all.parts.end() && next->range.end <= range.begin) ++next;
      for (auto part = next; part != all.parts.end() && part->range.begin < range.end; ++part) {
        const double fraction =
            nanoseconds_in(intersection(part->range, range)) / nanoseconds_in(part->range);
        if (!(fraction > 0)) continue;
        TimePart& inside = parts.emplace_back(*part);
        inside.time *= fraction;
        inside.range = intersection(part->range, range);
      }
      const bool has_long_block = std::ranges::any_of(parts, [](const TimePart& part) {
        return part.state == TaskState::blocked && !part.is_estimated &&
               part.time >= kNoticeableBlock * part.count;
      });
      if (time_of(parts) >= least || has_long_block)
        episodes.push_back({&account, range, std::move(sum_by_kind(parts).at(0))});
    }
  }
}

}  // namespace

Duration Scene::least_harm() const {
  const bool is_selected =
      replay().selection().range != TimeRange{} || replay().selection().restricts_tasks();
  return is_selected ? std::clamp<Duration>(length_of(window) / 4, 1ms, 1s) : 1s;
}

double Scene::slowness() const {
  const std::string text(replay().info().settings.get(overhead_note::kSlownessSetting).value_or(""));
  const double value = std::strtod(text.c_str(), nullptr);
  return value > 1 ? std::min(value, 50.0) : 1;
}

std::vector<std::string> Scene::options_for(TimeRange range) const {
  const Time origin = replay().origin();
  return {"--from", fmt::format("{}ms", elapsed(origin, range.begin) / 1ms), "--to",
          fmt::format("{}ms", elapsed(origin, range.end) / 1ms + 1)};
}

std::vector<Episode> find_episodes(const Scene& scene) {
  const double least = std::min(static_cast<double>(scene.least_harm().count()), kNoticeableBlock);
  std::vector<Episode> episodes;
  for (const Account& account : scene.model().accounts()) {
    if (!account.is_pool && scene.model().is_selected(account) && may_have_lost(account, least))
      add_episodes(scene, account, episodes);
  }
  // Long mild waits of a busy server must not crowd out a short stall.
  std::ranges::stable_sort(episodes, std::greater{}, [](const Episode& one) {
    return std::min(one.cause.time, 5e9) * one.share() * std::min(one.mean_wait_ns() / 10e6, 1.0);
  });
  std::array<size_t, kTimeKinds> counts{};
  std::erase_if(episodes, [&](const Episode& one) {
    // A kernel thread's waits for disks and locks are its work.
    const bool is_work = one.cause.kind != TimeKind::cpu_wait &&
                         passes_through(scene.replay().name(one.cause.stack), FunctionRole::waits_by_design);
    return is_work || ++counts[raw(one.cause.kind)] > kMostEpisodesOfKind;
  });
  for (Episode& episode : episodes) scene.finder.explain(episode.cause);
  return episodes;
}

Finding finding_for(const Scene& scene, const Episode& episode, FindingKind kind, const std::string& reason,
                    std::string resource, std::string advice) {
  const Task& task = episode.victim->task;
  const TimeCause& cause = episode.cause;
  Finding finding{
      .kind = kind,
      // People know an incident by the program that suffered.
      .weight = cause.time / 1e9 / (is_kernel_worker(*episode.victim) ? 10 : 1),
      .summary = fmt::format("{} lost {}{} of {} {}", name_and_tid(task), cause.is_estimated ? "about " : "",
                             format_duration(to_duration(cause.time)),
                             format_duration(length_of(episode.range)), reason),
      .start = episode.range.begin,
      .end = episode.range.end,
      .tid = task.tid,
      .stack = scene.replay().name(cause.stack),
      .command = {"why", "--pid", std::to_string(raw(task.tid))},
      .advice = std::move(advice),
      .resource = std::move(resource),
      .victims = {task.tid}};
  for (std::string& option : scene.options_for(episode.range)) finding.command.push_back(std::move(option));
  add_cgroup_evidence(finding, task);
  return finding;
}

Finding finding_for(const Scene& scene, TimeRange range, FindingKind kind, std::string summary,
                    std::string advice, const std::string& counter) {
  Finding finding{.kind = kind,
                  .weight = nanoseconds_in(range) / 1e9,
                  .summary = std::move(summary),
                  .start = range.begin,
                  .end = range.end,
                  .command = {"counters", "--name", counter, "--samples"},
                  .advice = std::move(advice),
                  .resource = counter};
  for (std::string& option : scene.options_for(widened(range, 1s)))
    finding.command.push_back(std::move(option));
  return finding;
}

}  // namespace kreel::analyzer
