// A trace as tables of typed rows, which are made as it is replayed and never held. SQL queries them, and
// `kreel export` writes them out.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analyzer/rows/cell.h"
#include "format/base/time.h"

namespace kreel {

class Replay;

// What a limit on a column's values is a limit on.
enum class ColumnRole : uint8_t {
  none,
  time,  // counted from the trace's start. Rows come in this order.
  cpu,
  event,
};

enum class ColumnUse : uint8_t {
  always,
  wide,      // not in SELECT *
  sql_only,  // says again what other columns do: not in SELECT *, and not exported
};

struct RowColumn {
  std::string name;  // printable, and unique in its table whatever the case
  CellKind kind = CellKind::integer;
  ColumnRole role = ColumnRole::none;
  ColumnUse use = ColumnUse::always;
  bool is_field = false;  // of some types of event, and null for the others
};

// Rows outside these are of no interest. A table may give them all the same.
struct RowLimits {
  Time first = TimeRange{}.begin;
  Time last = kEndOfTime;
  std::optional<std::vector<Cpu>> cpus;            // sorted
  std::optional<std::vector<std::string>> events;  // sorted

  bool operator==(const RowLimits&) const = default;
};

struct RowRequest {
  RowLimits limits;
  std::vector<bool> columns;  // the others may be left null
};

struct Row {
  std::span<const Cell> cells;  // valid during the call
  // Tells the row from the others, whatever the limits. Without it, its place among the rows does.
  std::optional<uint64_t> key;
};

using RowSink = std::function<void(const Row&)>;

struct RowTable {
  std::string name;
  std::string summary;
  std::vector<RowColumn> columns;
  // Subscribes, runs the replay, and gives the rows that its selection holds. Returns warnings of its own.
  // Throws MissingEvents if the trace cannot feed it.
  std::function<std::vector<std::string>(Replay&, const RowRequest&, const RowSink&)> read;
  std::string alias;  // another name for it; may be empty
};

// Reads only the chunks that hold an event to which somebody subscribed, on one of `cpus` if they are given.
void skip_unneeded_chunks(Replay& replay, std::optional<std::vector<Cpu>> cpus = {});

// The part of the replay's selected time that lies within the limits.
TimeRange limited_range(const Replay& replay, const RowLimits& limits);

// Nanoseconds from the trace's start.
Cell time_cell(const Replay& replay, Time time);

}  // namespace kreel
