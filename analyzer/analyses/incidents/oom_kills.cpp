#include "analyzer/analyses/incidents/oom_kills.h"

#include <fmt/core.h>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/file/read/trace_reader.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

std::string_view text_between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, std::min(text.find(after), Cgroup::kLongestText));
}

}  // namespace

OomKills::OomKills(Replay& replay) {
  for (const EventType* type : replay.info().types_named("printk:console")) {
    if (const Field* text = type->find_text("msg"))
      replay.on(
          *type, {text},
          [this, text](const Event& event) { on_message(event.time, event.record.text(*text)); },
          Edges::include);
  }
}

// oom-kill:constraint=CONSTRAINT_MEMCG,...,oom_memcg=/a,task_memcg=/a/b,task=java,pid=812,uid=0
// Memory cgroup out of memory: Killed process 812 (java) total-vm:9000kB, anon-rss:4000kB, file-rss:...
void OomKills::on_message(Time time, std::string_view text) {
  constexpr size_t kMostKills = 1000;
  if (contains(text, "oom-kill:constraint=")) {
    next_.limited = text_between(text, ",oom_memcg=", ",task_memcg=");
    next_.cgroup = text_between(text, ",task_memcg=", ",task=");
  }
  const auto pid = to_integer<int32_t>(text_between(text, ": Killed process ", " "));
  if (!pid || kills_.size() == kMostKills) return;
  Kill& kill = kills_.emplace_back(std::exchange(next_, {}));
  kill.time = time;
  kill.victim = {.pid = Pid{*pid},
                 .tid = Tid{*pid},
                 .comm = Comm(text_between(text_between(text, "Killed process ", ") total-vm"), "(", "\n"))};
  kill.resident_bytes = uint64_t{to_integer<uint32_t>(text_between(text, "anon-rss:", "kB")).value_or(0)}
                        << 10;
  kill.is_at_limit = contains(text, "Memory cgroup out of memory");
}

void OomKills::find(const Scene& scene, std::vector<Finding>& findings) const {
  const CgroupLimits& limits = scene.model().limits();
  for (const Kill& kill : kills_) {
    Task victim = kill.victim;
    const Cgroup cgroup = scene.replay().trace().cgroups().at_path(kill.cgroup.empty() ? "/" : kill.cgroup);
    victim.cgroup = &cgroup;
    if (!scene.window.contains(kill.time) || !scene.replay().selection().has_task(victim)) continue;
    const auto limit = scene.counters().level(
        fmt::format("{}{}.memory.max_bytes", kCgroupCounterPrefix, kill.limited), kill.time);
    const std::string limited = kill.limited.empty() ? "its cgroup" : limits.name_of(kill.limited);
    const std::string reason =
        !kill.is_at_limit
            ? "the machine was out of memory"
            : fmt::format("{} was out of memory at its limit{}", limited,
                          limit ? " (memory.max is " + format_size(static_cast<uint64_t>(*limit)) + ")" : "");
    Finding finding = finding_for(
        scene, {kill.time, kill.time}, FindingKind::out_of_memory,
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
    finding.resource = kill.limited + " memory";
    finding.evidence = scene.finder.rivals().growers({kill.time, kill.time});
    finding.evidence.push_back(
        fmt::format("the victim had {} of memory of its own", format_size(kill.resident_bytes)));
    findings.push_back(std::move(finding));
  }
}

}  // namespace kreel::analyzer
