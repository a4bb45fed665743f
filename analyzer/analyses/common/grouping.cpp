#include "analyzer/analyses/common/grouping.h"

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {
namespace {

bool is_below_root(const Task& task) { return task.cgroup != nullptr && task.cgroup->path() != "/"; }

}  // namespace

void declare_grouping(Options& options, std::function<void(Grouping)> set) {
  options.value(
      "--by", "task|comm|cgroup|cpu|none", "Group by thread, task name, cgroup or CPU",
      [set = std::move(set)](std::string_view text) {
        constexpr std::array<std::string_view, 5> kNames{"none", "task", "comm", "cpu", "cgroup"};
        const auto* found = std::ranges::find(kNames, text);
        if (found == kNames.end())
          throw UsageError("'" + std::string(text) + "' is not one of task, comm, cgroup, cpu and none");
        set(static_cast<Grouping>(found - kNames.begin()));
      });
}

std::string cgroup_label(const Task& task) {
  return task.cgroup != nullptr ? task.cgroup->name() : "[no cgroup]";
}

std::vector<Column> cgroup_columns() { return {{"cgroup", ""}, {"cgroup_name", "CGROUP"}}; }

void append_cgroup(std::vector<Value>& row, const Task& task) {
  row.push_back(task.cgroup != nullptr ? Value(task.cgroup->path()) : Value());
  row.push_back(is_below_root(task) ? Value(task.cgroup->name()) : Value());
}

void add_cgroup_evidence(Finding& finding, const Task& task) {
  if (is_below_root(task)) finding.evidence.push_back("it is in the cgroup " + task.cgroup->name());
}

}  // namespace kreel::analyzer
