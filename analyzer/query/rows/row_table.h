// A trace as tables of typed rows, which are made as it is replayed and never held. SQL queries them, and
// `kreel export` writes them out.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analyzer/results/cell.h"
#include "analyzer/results/table.h"
#include "analyzer/results/warning.h"
#include "format/base/time.h"
#include "format/model/cgroup.h"
#include "format/model/task.h"

namespace kreel::analyzer {

class Replay;

// Which member of RowLimits a condition on this column can narrow.
enum class ColumnLimit : uint8_t {
  none,
  time,  // counted from the trace's start. Rows come in this order.
  cpu,
  event,
};

enum class ColumnUse : uint8_t {
  always,
  wide,      // not in SELECT *
  sql_only,  // repeats other columns, so it is not in SELECT * and not exported
};

// A Column with the details that SQL needs. Its key is printable, and unique in its table, ignoring case.
struct RowColumn : Column {
  // NOLINTNEXTLINE(google-explicit-constructor): tables are lists of these
  RowColumn(std::string name, CellKind of_cells = CellKind::integer, ColumnLimit limits = ColumnLimit::none,
            ColumnUse used = ColumnUse::always)
      : Column{std::move(name)}, kind(of_cells), limit(limits), use(used) {}

  bool is_exported(bool with_stacks) const {
    return use != ColumnUse::sql_only && (with_stacks || key != "stack");
  }

  CellKind kind;
  ColumnLimit limit;
  ColumnUse use;
};

// Rows outside these limits are not needed. This is only a hint: a table may still return them.
struct RowLimits {
  Time first = TimeRange{}.begin;
  Time last = kEndOfTime;
  std::optional<std::vector<Cpu>> cpus;            // sorted
  std::optional<std::vector<std::string>> events;  // sorted

  bool operator==(const RowLimits&) const = default;
};

struct RowRequest {
  RowLimits limits;
  std::vector<bool> columns;  // which columns are needed; the others may be left null
};

struct Row {
  std::span<const Cell> cells;  // valid during the call
  // Identifies the row, whatever the limits. If unset, the row's position is its key.
  std::optional<uint64_t> key;
};

using RowSink = std::function<void(const Row&)>;

struct RowTable {
  std::string name;
  std::string summary;
  std::vector<RowColumn> columns;
  // Subscribes, runs the replay, and passes the selected rows to the sink. Returns the table's own warnings.
  // Throws MissingEvents if the trace lacks the events that the table needs.
  std::function<Warnings(Replay&, const RowRequest&, const RowSink&)> read;
  std::string alias;  // another name for it; may be empty
};

// Reads only the chunks that hold an event to which somebody subscribed, on one of `cpus` if they are given.
void skip_unneeded_chunks(Replay& replay, std::optional<std::vector<Cpu>> cpus = {});

// The part of the replay's selected time that lies within the limits.
TimeRange limited_range(const Replay& replay, const RowLimits& limits);

// Nanoseconds from the trace's start.
Cell time_cell(const Replay& replay, Time time);

// The path of the task's cgroup, or null.
inline Cell cgroup_cell(const Task& task) {
  return task.cgroup != nullptr ? Cell::text(task.cgroup->path()) : Cell{};
}

}  // namespace kreel::analyzer
