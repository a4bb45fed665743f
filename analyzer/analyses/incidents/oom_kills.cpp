#include "analyzer/analyses/incidents/oom_kills.h"

#include <fmt/core.h>

#include "analyzer/results/time_ranges.h"
#include "format/base/units.h"
#include "format/file/read/trace_reader.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

// An older kernel traces only the messages that reach the console, and those do not name the cgroups. Returns
// whether the limited cgroup was inferred.
bool infer_cgroups(const Scene& scene, Time time, OomKill& kill) {
  const Account* account = scene.model().ledger().book().find(kill.victim.tid);
  if (account == nullptr || account->task.cgroup == nullptr) return false;
  kill.cgroup = account->task.cgroup->path();
  const auto limit =
      scene.model().limits().memory(account->task, widened({time, time}, std::chrono::seconds(3)));
  if (kill.is_at_limit && limit) kill.limited = limit->path;
  return !kill.limited.empty();
}

}  // namespace

OomKills::OomKills(Replay& replay) {
  constexpr size_t kMostKills = 1000;
  for (const EventType* type : replay.info().types_named("printk:console")) {
    const Field* text = type->find_text("msg");
    const auto on_message = [this, text](const Event& event) {
      std::optional<OomKill> kill = messages_.read(event.record.text(*text));
      if (kill && kills_.size() < kMostKills) kills_.emplace_back(event.time, std::move(*kill));
    };
    if (text != nullptr) replay.on(*type, {text}, on_message, Edges::include);
  }
}

void OomKills::find(const Scene& scene, std::vector<Finding>& findings) const {
  const CgroupLimits& limits = scene.model().limits();
  for (auto [time, kill] : kills_) {
    const bool is_inferred = kill.cgroup.empty() && infer_cgroups(scene, time, kill);
    Task victim = kill.victim;
    const Cgroup cgroup = scene.replay().trace().cgroups().at_path(kill.cgroup.empty() ? "/" : kill.cgroup);
    victim.cgroup = &cgroup;
    if (!scene.window.contains(time) || !scene.replay().selection().has_task(victim)) continue;
    const auto limit = scene.counters().level(
        fmt::format("{}{}.memory.max_bytes", kCgroupCounterPrefix, kill.limited), time);
    const std::string limited = kill.limited.empty() ? "its cgroup" : limits.name_of(kill.limited);
    const std::string reason =
        !kill.is_at_limit
            ? "the machine was out of memory"
            : fmt::format("{} was out of memory at its limit{}", limited,
                          limit ? " (memory.max is " + format_size(static_cast<uint64_t>(*limit)) + ")" : "");
    Finding finding = finding_for(
        scene, {time, time}, FindingKind::out_of_memory,
        fmt::format("The kernel killed {}{}, because {}", name_and_tid(victim),
                    cgroup.path() == "/" ? "" : " in " + cgroup.name(), reason),
        kill.is_at_limit
            ? fmt::format("Raise memory.max of {}, or find out why the process that grew did so.", limited)
            : "Limit the process that grew with memory.max, or add memory.",
        "memory");
    finding.severity = Severity::critical;
    finding.weight = 1;
    finding.tid = victim.tid;
    finding.victims = {victim.tid};
    finding.origin = victim.comm.view();
    finding.resource = kill.limited + " memory";
    finding.evidence = scene.finder.rivals().growers({time, time});
    finding.evidence.push_back(
        fmt::format("the victim had {} of memory of its own", format_size(kill.resident_bytes)));
    if (is_inferred)
      finding.evidence.emplace_back("the cgroup that reached its limit is inferred from its counters");
    findings.push_back(std::move(finding));
  }
}

}  // namespace kreel::analyzer
