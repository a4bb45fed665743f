#include "analyzer/sched/scope_children.h"

#include <algorithm>

#include "analyzer/replay/replay.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr size_t kMostChildren = 65'536;

}  // namespace

std::vector<Pid> earlier_children(const TraceInfo& info) {
  std::vector<Pid> pids;
  for (const std::string_view text : split(info.settings.get(kScopeChildren).value_or(""), ',')) {
    if (const auto pid = to_integer<int32_t>(text)) pids.push_back(Pid{*pid});
  }
  return pids;
}

ScopeChildren::ScopeChildren(Replay& replay) {
  const Scope& scope = replay.info().scope;
  if (scope.pids.empty() && scope.tids.empty()) return;
  for (const Pid pid : earlier_children(replay.info())) living_[pid] = {pid};
  replay.on(Note::task_start, [this, &scope](const Event& event) {
    const Pid parent{static_cast<int32_t>(event.record.values[0])};
    const Tid parent_thread{static_cast<int32_t>(event.record.values[1])};
    const bool is_in_scope = living_.contains(parent) || std::ranges::count(scope.pids, parent) > 0 ||
                             std::ranges::count(scope.tids, parent_thread) > 0;
    on_start(event.task->pid, event.task->tid, is_in_scope, event.time);
  });
  replay.on(Note::task_exit, [this](const Event& event) { on_exit(event.task->pid, event.time); });
}

void ScopeChildren::on_start(Pid pid, Tid tid, bool has_parent_in_scope, Time time) {
  if (raw(pid) == raw(tid)) {
    living_.erase(pid);
    if (has_parent_in_scope && living_.size() < kMostChildren) living_[pid] = {pid, time, kEndOfTime, 1};
  } else if (const auto child = living_.find(pid); child != living_.end() && child->second.threads > 0) {
    ++child->second.threads;
  }
}

void ScopeChildren::on_exit(Pid pid, Time time) {
  const auto child = living_.find(pid);
  if (child == living_.end() || child->second.threads == 0 || --child->second.threads > 0) return;
  dead_.push_back({pid, child->second.birth, time});
  living_.erase(child);
  if (dead_.size() > kMostChildren) dead_.pop_front();
}

std::string ScopeChildren::setting_at(Time time) const {
  std::vector<std::string> pids;
  const auto add = [&](const Child& child) {
    if (child.birth < time && time <= child.death) pids.push_back(std::to_string(raw(child.pid)));
  };
  for (const auto& [pid, child] : living_) add(child);
  std::ranges::for_each(dead_, add);
  return join(pids, ",");
}

}  // namespace kreel
