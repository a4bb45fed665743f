#include "format/model/scope_children.h"

#include <algorithm>

#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr std::string_view kSetting = "scope.children";
constexpr std::string_view kOmittedSetting = "scope.children_omitted";

}  // namespace

std::vector<Pid> earlier_children(const TraceInfo& info) {
  std::vector<Pid> pids;
  for (const std::string_view text : split(info.settings.get(kSetting).value_or(""), ',')) {
    if (const auto pid = to_integer<int32_t>(text)) pids.push_back(Pid{*pid});
  }
  return pids;
}

void forget_earlier_children(TraceInfo& info) { info.settings.erase(kSetting); }

bool lacks_earlier_children(const TraceInfo& info) { return info.settings.has(kOmittedSetting); }

ScopeChildren::ScopeChildren(const TraceInfo& info, size_t most)
    : most_(most),
      pids_(info.scope.pids.begin(), info.scope.pids.end()),
      tids_(info.scope.tids.begin(), info.scope.tids.end()) {
  for (const Pid pid : earlier_children(info)) living_[pid] = 0;
}

void ScopeChildren::on_start(const Task& task, const uint64_t* values) {
  if (raw(task.pid) != raw(task.tid)) {
    if (const auto child = living_.find(task.pid); child != living_.end() && child->second > 0)
      ++child->second;
    return;
  }
  const Pid parent{static_cast<int32_t>(values[0])};
  const Tid parent_thread{static_cast<int32_t>(values[1])};
  const bool is_child = living_.contains(parent) || pids_.contains(parent) || tids_.contains(parent_thread);
  living_.erase(task.pid);
  if (!is_child) return;
  if (living_.size() < most_) {
    living_[task.pid] = 1;
  } else {
    omitted_until_ = kEndOfTime;
  }
}

void ScopeChildren::on_exit(const Task& task, Time time) {
  const auto child = living_.find(task.pid);
  if (child == living_.end() || child->second == 0 || --child->second > 0) return;
  living_.erase(child);
  dead_.emplace_back(task.pid, time);
  if (dead_.size() <= most_) return;
  omitted_until_ = std::max(omitted_until_, dead_.front().second);
  dead_.pop_front();
}

void ScopeChildren::store_in_settings(TraceInfo& info, Time time) const {
  if (omitted_until_ >= time) info.settings.set(kOmittedSetting, "1");
  std::vector<std::string> pids;
  for (const auto& [pid, threads] : living_) pids.push_back(std::to_string(raw(pid)));
  for (const auto& [pid, death] : dead_) {
    if (death >= time) pids.push_back(std::to_string(raw(pid)));
  }
  if (pids.empty()) return forget_earlier_children(info);
  info.settings.set(kSetting, join(pids, ","));
}

}  // namespace kreel
