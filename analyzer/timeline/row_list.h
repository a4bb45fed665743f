// Which rows a timeline shows, and in what order: CPUs, disks, curves, and threads by cgroup and process, the
// busiest first.
#pragma once

#include <set>

#include "analyzer/replay/selection.h"
#include "analyzer/timeline/survey.h"

namespace kreel::analyzer::timeline {

enum class RowKind : uint8_t { section, group, levels, cpu, disk, thread, curve };

struct Row {
  RowKind kind = RowKind::section;
  std::string key;  // identifies the row when the list is rebuilt
  std::string label;
  std::string note;
  int depth = 0;
  Cpu cpu = Cpu::none;
  ThreadId thread = ThreadId::none;
  DiskId disk = DiskId::none;
  Task task;  // the row's thread or, for a process, its first thread. For a cgroup, only that is set.
  const Curve* curve = nullptr;
  bool starts_collapsed = false;

  bool is_heading() const { return kind == RowKind::section || kind == RowKind::group; }
};

class RowList {
 public:
  // `survey` may be null. It must stay alive until the next set_content().
  void set_content(std::span<const Cpu> cpus, const Survey* survey, bool has_levels = false);
  // Shows only the rows that are in `selection` and match one of the terms in `text`. Commas separate the
  // terms, and so do spaces in a part that matches no row as a whole. A term that begins with "-" hides what
  // it matches. Pinned rows are always shown.
  void set_filter(const std::string& text, Selection selection);
  // Orders the threads by these amounts, by ThreadId, in place of their time on a CPU in the whole trace.
  void order_by(std::vector<double> activity);
  // Hides the threads whose amount is 0. An empty list hides none.
  void hide_inactive(std::vector<double> activity);
  bool hides_inactive() const { return !active_.empty(); }
  // Unless it is empty, shows these threads and nothing else.
  void show_only(std::set<ThreadId> threads);

  void toggle_collapsed(const Row& heading);
  void toggle_pinned(const Row& row);
  // Expands the headings that contain the row.
  void reveal(const Row& row);
  bool is_collapsed(const Row& heading) const;
  bool is_pinned(const Row& row) const { return pinned_keys_.contains(row.key); }

  // The returned pointers are valid until the next set_content() or order_by().
  const Row* find(DiskId disk) const;
  const Row* find(Cpu cpu) const;
  const Row* find(ThreadId thread) const;
  const std::vector<const Row*>& pinned() const { return pinned_; }
  const std::vector<const Row*>& scrolling() const { return scrolling_; }

 private:
  void build();
  void add_curves(const Survey& survey);
  void add_threads(const ThreadTable& threads, Pid recorder);
  bool passes(const Row& row, std::span<const Row* const> headings) const;
  void arrange();

  std::vector<Cpu> cpus_;
  const Survey* survey_ = nullptr;
  bool has_levels_ = false;
  std::vector<Row> all_;  // each heading comes before its rows
  std::vector<const Row*> pinned_, scrolling_, by_thread_;
  std::set<std::string> pinned_keys_, toggled_keys_;
  std::vector<std::string> wanted_, unwanted_;  // the filter's terms
  Selection selection_;
  std::vector<double> order_, active_;
  std::set<ThreadId> only_;
};

}  // namespace kreel::analyzer::timeline
