// A waker in a report.
#pragma once

#include "analyzer/replay/replay.h"
#include "analyzer/report/report.h"
#include "analyzer/sched/task_span.h"

namespace kreel {

// "name (42)", "an interrupt", "a softirq"; empty if unknown.
std::string describe(const Waker& waker);

std::vector<Column> waker_columns();
void append_waker(std::vector<Value>& row, const Waker& waker, Replay& replay);

}  // namespace kreel
