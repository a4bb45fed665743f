#include "analyzer/analyses/latency/waker_cells.h"

#include <array>

namespace kreel::analyzer {

std::string describe(const Waker& waker) {
  if (waker.source == WakeSource::task) return name_and_tid(waker.task);
  if (waker.source == WakeSource::unknown) return "";
  return waker.source == WakeSource::softirq ? "a softirq" : "an interrupt";
}

std::vector<Column> waker_columns() {
  return {{"waker", "WOKEN BY"},
          {"waker_kind", ""},
          {"waker_tid", ""},
          {"waker_comm", ""},
          {"waker_stack", "WAKER'S STACK"}};
}

void append_waker(std::vector<Value>& row, const Waker& waker, Replay& replay) {
  constexpr std::array<std::string_view, 4> kKinds{"unknown", "task", "softirq", "interrupt"};
  const bool is_task = waker.source == WakeSource::task;
  row.push_back(waker.source == WakeSource::unknown ? Value() : Value(describe(waker)));
  row.emplace_back(kKinds[raw(waker.source)]);
  row.emplace_back(is_task ? waker.task.tid : Tid::unknown);
  row.push_back(is_task ? Value(waker.task.comm.view()) : Value());
  // An interrupt's stack ends with the user frames of the interrupted task, which had no part in the wakeup.
  row.emplace_back(replay.name(is_task ? waker.stack : replay.stacks().kernel_part(waker.stack)));
}

}  // namespace kreel::analyzer
