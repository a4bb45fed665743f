#include "analyzer/timeline/row_list.h"

#include <map>

#include "analyzer/timeline/event_page.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer::timeline {
namespace {

// A group with more rows than this starts collapsed.
constexpr size_t kOpenCurves = 3;
constexpr size_t kOpenThreads = 32;

void toggle(std::set<std::string>& keys, const std::string& key) {
  if (keys.erase(key) == 0) keys.insert(key);
}

struct Process {
  std::vector<ThreadId> threads;
  std::pair<Duration, uint64_t> activity{};
};

std::vector<Process> busiest_first(const ThreadTable& table, Pid recorder) {
  std::vector<Process> processes;
  std::map<Pid, size_t> latest;
  for (uint32_t i = 0; i < table.size(); ++i) {
    const Thread& thread = table[ThreadId{i}];
    const Pid pid = thread.task.pid != Pid::unknown ? thread.task.pid : Pid{raw(thread.task.tid)};
    const bool reuses_pid = raw(pid) == raw(thread.task.tid) && thread.earlier != ThreadId::none;
    if (reuses_pid || !latest.contains(pid)) {
      latest[pid] = processes.size();
      processes.emplace_back();
    }
    Process& process = processes[latest[pid]];
    process.threads.push_back(ThreadId{i});
    process.activity.first += thread.on_cpu;
    process.activity.second += thread.events;
  }
  std::ranges::stable_sort(processes, std::greater{}, &Process::activity);
  // The recorder goes last, as users seldom look for its own activity.
  std::ranges::stable_partition(processes, [&](const Process& process) {
    return recorder == Pid::unknown || table[process.threads.front()].task.pid != recorder;
  });
  for (Process& process : processes)
    std::ranges::stable_sort(process.threads, {}, [&](ThreadId id) { return table[id].task.tid; });
  return processes;
}

}  // namespace

void RowList::set_content(std::span<const Cpu> cpus, const Survey* survey) {
  all_.clear();
  all_.push_back({.key = "cpus", .label = "CPUs", .note = format_count(cpus.size())});
  for (const Cpu cpu : cpus) {
    const std::string label = "CPU " + std::to_string(raw(cpu));
    all_.push_back({.kind = RowKind::cpu, .key = label, .label = label, .depth = 1, .cpu = cpu});
  }
  if (survey != nullptr) {
    add_curves(*survey);
    add_threads(*survey->tile->threads, survey->recorder);
  }
  by_thread_.assign(survey != nullptr ? survey->tile->threads->size() : 0, nullptr);
  for (const Row& row : all_) {
    if (row.kind == RowKind::thread) by_thread_[raw(row.thread)] = &row;
  }
  arrange();
}

void RowList::add_curves(const Survey& survey) {
  const auto add = [&](const Curve* curve, int depth) {
    all_.push_back({.kind = RowKind::curve,
                    .key = "curve " + curve->name(),
                    .label = curve->name(),
                    .depth = depth,
                    .curve = curve});
  };
  std::map<std::string, std::vector<const Curve*>> groups;
  const std::vector<Curve>& curves = survey.counters;
  for (const Curve& curve : curves) groups[curve.group()].push_back(&curve);
  all_.push_back(
      {.key = "memory", .label = "Memory", .note = "allocated during the trace, and not yet seen freed"});
  if (survey.outstanding) add(&*survey.outstanding, 1);
  all_.push_back({.key = "counters",
                  .label = "Counters",
                  .note = format_count(curves.size()),
                  .starts_collapsed = curves.size() > kOpenCurves});
  for (const auto& [name, members] : groups) {
    all_.push_back({.kind = RowKind::group,
                    .key = "group " + name,
                    .label = name,
                    .note = format_count(members.size(), "counter"),
                    .depth = 1,
                    .starts_collapsed = members.size() > kOpenCurves});
    for (const Curve* curve : members) add(curve, 2);
  }
}

void RowList::add_threads(const ThreadTable& threads, Pid recorder) {
  all_.push_back({.key = "threads", .label = "Threads", .note = format_count(threads.size())});
  bool is_busiest = true;
  for (const Process& process : busiest_first(threads, recorder)) {
    const bool has_many = process.threads.size() > 1;
    if (has_many) {
      const Task& first = threads[process.threads.front()].task;
      std::string note = format_count(process.threads.size(), "thread");
      if (process.activity.first > Duration{}) note += ", " + threads.describe_on_cpu(process.activity.first);
      all_.push_back({.kind = RowKind::group,
                      .key = "process " + std::to_string(raw(process.threads.front())),
                      .label = task_name(first) + " " + std::to_string(raw(first.pid)),
                      .note = std::move(note),
                      .depth = 1,
                      .task = first,
                      .starts_collapsed = !is_busiest && process.threads.size() > kOpenThreads});
    }
    for (const ThreadId id : process.threads) {
      const Task& task = threads[id].task;
      all_.push_back({.kind = RowKind::thread,
                      .key = "thread " + std::to_string(raw(id)),
                      .label = task_name(task),
                      .note = std::to_string(raw(task.tid)),
                      .depth = has_many ? 2 : 1,
                      .thread = id,
                      .task = task});
    }
    is_busiest = false;
  }
}

void RowList::set_filter(std::string text, Selection selection) {
  text_ = std::move(text);
  selection_ = std::move(selection);
  arrange();
}

bool RowList::is_collapsed(const Row& heading) const {
  const bool is_filtered = !text_.empty() || !selection_.pids.empty();
  return (heading.starts_collapsed && !is_filtered) != toggled_keys_.contains(heading.key);
}

void RowList::toggle_collapsed(const Row& heading) {
  toggle(toggled_keys_, heading.key);
  arrange();
}

void RowList::toggle_pinned(const Row& row) {
  toggle(pinned_keys_, row.key);
  arrange();
}

void RowList::reveal(const Row& row) {
  int depth = row.depth;
  for (const Row* above = &row; depth > 0; --above) {
    if (above->depth >= depth) continue;
    if (is_collapsed(*above)) toggle(toggled_keys_, above->key);
    if ((depth = above->depth) == 0) break;
  }
  arrange();
}

const Row* RowList::find(Cpu cpu) const {
  const auto found = std::ranges::find(all_, cpu, &Row::cpu);
  return cpu != Cpu::none && found != all_.end() ? &*found : nullptr;
}

const Row* RowList::find(ThreadId thread) const {
  return raw(thread) < by_thread_.size() ? by_thread_[raw(thread)] : nullptr;
}

bool RowList::passes(const Row& row, const Row* group) const {
  if (!selection_.has_cpu(row.cpu) || (row.kind == RowKind::thread && !selection_.has_task(row.task)))
    return false;
  const auto names_it = [&](std::string_view part) {
    part = trim(part);
    return !part.empty() && (mentions(row.label, part) || row.note == part ||
                             (group != nullptr && mentions(group->label, part)));
  };
  return text_.empty() || std::ranges::any_of(split(text_, ','), names_it);
}

void RowList::arrange() {
  pinned_.clear();
  scrolling_.clear();
  // A heading is listed when the first row under it passes.
  std::vector<const Row*> headings;
  size_t listed = 0;
  for (const Row& row : all_) {
    headings.resize(static_cast<size_t>(row.depth));
    listed = std::min(listed, headings.size());
    if (row.is_heading()) {
      headings.push_back(&row);
    } else if (is_pinned(row)) {
      pinned_.push_back(&row);
    } else if (passes(row, row.depth > 1 ? headings.back() : nullptr)) {
      bool is_open = true;
      for (size_t i = 0; i < headings.size() && is_open; ++i) {
        if (i >= listed) scrolling_.push_back(headings[i]);
        listed = std::max(listed, i + 1);
        is_open = !is_collapsed(*headings[i]);
      }
      if (is_open) scrolling_.push_back(&row);
    }
  }
}

}  // namespace kreel::analyzer::timeline
