// Which rows a timeline shows, and in what order: CPUs, curves, and threads by process, the busiest first.
#pragma once

#include <set>

#include "analyzer/replay/selection.h"
#include "analyzer/timeline/survey.h"

namespace kreel::analyzer::timeline {

enum class RowKind : uint8_t { section, group, cpu, thread, curve };

struct Row {
  RowKind kind = RowKind::section;
  std::string key;  // identifies the row when the list is rebuilt
  std::string label;
  std::string note;
  int depth = 0;
  Cpu cpu = Cpu::none;
  ThreadId thread = ThreadId::none;
  Task task;  // the row's thread or, for a process, its first thread
  const Curve* curve = nullptr;
  bool starts_collapsed = false;

  bool is_heading() const { return kind == RowKind::section || kind == RowKind::group; }
};

class RowList {
 public:
  // `survey` may be null. It must stay alive until the next set_content().
  void set_content(std::span<const Cpu> cpus, const Survey* survey);
  // Shows only the rows that are in `selection` and whose label, or group's label, contains one of the
  // comma-separated parts of `text`. Pinned rows are always shown.
  void set_filter(std::string text, Selection selection);

  void toggle_collapsed(const Row& heading);
  void toggle_pinned(const Row& row);
  // Expands the headings that contain the row.
  void reveal(const Row& row);
  bool is_collapsed(const Row& heading) const;
  bool is_pinned(const Row& row) const { return pinned_keys_.contains(row.key); }

  // The returned pointers are valid until the next set_content().
  const Row* find(Cpu cpu) const;
  const Row* find(ThreadId thread) const;
  const std::vector<const Row*>& pinned() const { return pinned_; }
  const std::vector<const Row*>& scrolling() const { return scrolling_; }

 private:
  void add_curves(const Survey& survey);
  void add_threads(const ThreadTable& threads, Pid recorder);
  bool passes(const Row& row, const Row* group) const;
  void arrange();

  std::vector<Row> all_;  // each heading comes before its rows
  std::vector<const Row*> pinned_, scrolling_, by_thread_;
  std::set<std::string> pinned_keys_, toggled_keys_;
  std::string text_;
  Selection selection_;
};

}  // namespace kreel::analyzer::timeline
