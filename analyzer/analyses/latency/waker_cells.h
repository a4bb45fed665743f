// The columns and cells that describe a waker in a report.
#pragma once

#include "analyzer/models/scheduler/task_span.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// "name (42)", "an interrupt", "a softirq"; empty if unknown.
std::string describe(const Waker& waker);

std::vector<Column> waker_columns();
void append_waker(std::vector<Value>& row, const Waker& waker, Replay& replay);

}  // namespace kreel::analyzer
