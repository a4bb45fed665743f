#pragma once

#include <cstdint>
#include <string_view>

#include "analyzer/results/report.h"
#include "format/base/options.h"
#include "format/model/task.h"

namespace kreel::analyzer {

enum class Grouping : uint8_t { none, task, comm, cpu, cgroup };

// Declares --by.
void declare_grouping(Options& options, std::function<void(Grouping)> set);

// The name of the task's cgroup, or "[no cgroup]".
std::string cgroup_label(const Task& task);

// For tables: "cgroup" has the path, and "cgroup_name" the name. Text shows the name, except the root's.
std::vector<Column> cgroup_columns();
void append_cgroup(std::vector<Value>& row, const Task& task);
// For a finding: "it is in nginx.service". Adds nothing for the root cgroup.
void add_cgroup_evidence(Finding& finding, const Task& task);

}  // namespace kreel::analyzer
