#include "analyzer/timeline/row_list.h"

#include <map>

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/timeline/event_page.h"
#include "format/base/printable.h"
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
  std::pair<double, uint64_t> activity{};
  Duration on_cpu{}, sampled{};
};

// A steady rate is not 0, so its counter moves.
bool has_moved(const Curve& curve) { return curve.peak() > (curve.is_rate() ? 0 : curve.lowest()); }

bool is_named(const Row& row, std::string_view term) { return mentions(row.label, term) || row.note == term; }

std::vector<Process> busiest_first(const ThreadTable& table, Pid recorder, const std::vector<double>& order) {
  const auto amount = [&](ThreadId id) { return raw(id) < order.size() ? order[raw(id)] : 0; };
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
    process.on_cpu += thread.on_cpu;
    process.sampled += thread.sampled;
    process.activity.first +=
        order.empty() ? static_cast<double>((thread.on_cpu + thread.sampled).count()) : amount(ThreadId{i});
    process.activity.second += thread.events;
  }
  std::ranges::stable_sort(processes, std::greater{}, &Process::activity);
  // The recorder goes last, as users seldom look for its own activity.
  std::ranges::stable_partition(processes, [&](const Process& process) {
    return recorder == Pid::unknown || table[process.threads.front()].task.pid != recorder;
  });
  for (Process& process : processes)
    std::ranges::stable_sort(process.threads, {},
                             [&](ThreadId id) { return std::pair(-amount(id), table[id].task.tid); });
  return processes;
}

struct CgroupOfProcesses {
  const Cgroup* cgroup = nullptr;
  std::vector<const Process*> processes;
  double activity = 0;
};

// A process is listed under the cgroup of its first thread.
std::vector<CgroupOfProcesses> by_cgroup(const std::vector<Process>& processes, const ThreadTable& table,
                                         Pid recorder) {
  std::vector<CgroupOfProcesses> groups;
  std::map<std::string_view, size_t> places;
  for (const Process& process : processes) {
    const Task& first = table[process.threads.front()].task;
    const auto [place, is_new] = places.try_emplace(
        first.cgroup != nullptr ? first.cgroup->path() : std::string_view(), groups.size());
    if (is_new) groups.push_back({first.cgroup});
    groups[place->second].processes.push_back(&process);
    groups[place->second].activity += first.pid != recorder ? process.activity.first : 0;
  }
  std::ranges::stable_sort(groups, std::greater{}, &CgroupOfProcesses::activity);
  return groups;
}

}  // namespace

void RowList::set_content(std::span<const Cpu> cpus, const Survey* survey, bool has_levels) {
  cpus_.assign(cpus.begin(), cpus.end());
  survey_ = survey;
  has_levels_ = has_levels;
  build();
}

void RowList::order_by(std::vector<double> activity) {
  order_ = std::move(activity);
  build();
}

void RowList::hide_inactive(std::vector<double> activity) {
  active_ = std::move(activity);
  arrange();
}

void RowList::show_only(std::set<ThreadId> threads) {
  only_ = std::move(threads);
  arrange();
}

void RowList::build() {
  const Survey* survey = survey_;
  all_.clear();
  if (has_levels_) all_.push_back({.kind = RowKind::levels, .key = "levels", .label = "Level of detail"});
  all_.push_back({.key = "cpus", .label = "CPUs", .note = format_count(cpus_.size())});
  for (const Cpu cpu : cpus_) {
    const std::string label = "CPU " + std::to_string(raw(cpu));
    all_.push_back({.kind = RowKind::cpu, .key = label, .label = label, .depth = 1, .cpu = cpu});
  }
  if (survey != nullptr) {
    const std::vector<Disk>& disks = survey->tile->disk_tracks.disks;
    all_.push_back(
        {.key = "disks", .label = "Disks", .note = "the higher a request is drawn, the slower it was"});
    for (uint32_t i = 0; i < disks.size(); ++i)
      all_.push_back({.kind = RowKind::disk,
                      .key = "disk " + disks[i].name,
                      .label = disks[i].name,
                      .depth = 1,
                      .disk = DiskId{i}});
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
    // A cgroup's path is long, and its heading has it.
    const std::string& group = curve->group();
    const bool is_of_cgroup =
        group.starts_with(kCgroupCounterPrefix) && curve->name().starts_with(group + ".");
    all_.push_back({.kind = RowKind::curve,
                    .key = "curve " + group + " " + curve->name(),
                    .label = curve->name().substr(is_of_cgroup ? group.size() + 1 : 0),
                    .depth = depth,
                    .curve = curve});
  };
  std::map<std::string, std::vector<const Curve*>> groups;
  size_t moving = 0;
  for (const Curve& curve : survey.counters) {
    groups[curve.group()].push_back(&curve);
    moving += has_moved(curve) ? 1U : 0U;
  }
  all_.push_back(
      {.key = "memory", .label = "Memory", .note = "allocated during the trace, and not yet seen freed"});
  if (survey.outstanding) add(&*survey.outstanding, 1);
  all_.push_back({.key = "counters",
                  .label = "Counters",
                  .note = format_count(moving) + " that changed",
                  .starts_collapsed = moving > kOpenCurves});
  for (const auto& [name, members] : groups) {
    const auto count =
        static_cast<size_t>(std::ranges::count_if(members, [](const Curve* one) { return has_moved(*one); }));
    all_.push_back({.kind = RowKind::group,
                    .key = "group " + name,
                    .label = name,
                    .note = format_count(count, "counter"),
                    .depth = 1,
                    .starts_collapsed = count > kOpenCurves});
    for (const Curve* curve : members) add(curve, 2);
  }
}

void RowList::add_threads(const ThreadTable& threads, Pid recorder) {
  all_.push_back({.key = "threads", .label = "Threads", .note = format_count(threads.size())});
  const std::vector<Process> processes = busiest_first(threads, recorder, order_);
  const auto add_process = [&](const Process& process, int depth) {
    const bool has_many = process.threads.size() > 1;
    if (has_many) {
      const ThreadId oldest =
          std::ranges::min(process.threads, {}, [&](ThreadId id) { return threads[id].task.tid; });
      const Task& first = threads[oldest].task;
      std::string note = format_count(process.threads.size(), "thread");
      if (process.on_cpu + process.sampled > Duration{})
        note += ", " + threads.describe_on_cpu(process.on_cpu, process.sampled);
      all_.push_back(
          {.kind = RowKind::group,
           .key = "process " + std::to_string(raw(oldest)),
           .label = task_name(first) + " " + std::to_string(raw(first.pid)),
           .note = std::move(note),
           .depth = depth,
           .task = first,
           .starts_collapsed = &process != processes.data() && process.threads.size() > kOpenThreads});
    }
    for (const ThreadId id : process.threads) {
      const Task& task = threads[id].task;
      all_.push_back({.kind = RowKind::thread,
                      .key = "thread " + std::to_string(raw(id)),
                      .label = task_name(task),
                      .note = std::to_string(raw(task.tid)),
                      .depth = depth + (has_many ? 1 : 0),
                      .thread = id,
                      .task = task});
    }
  };
  const std::vector<CgroupOfProcesses> groups = by_cgroup(processes, threads, recorder);
  if (std::ranges::count(groups, true,
                         [](const CgroupOfProcesses& group) { return group.cgroup != nullptr; }) < 2) {
    for (const Process& process : processes) add_process(process, 1);
    return;
  }
  for (const CgroupOfProcesses& group : groups) {
    const Task only_cgroup{.cgroup = group.cgroup};
    const std::string path = group.cgroup != nullptr ? group.cgroup->path() : "";
    const size_t count = group.processes.size();
    all_.push_back({.kind = RowKind::group,
                    .key = "cgroup " + path,
                    .label = path == "/" ? "root cgroup" : printable(cgroup_label(only_cgroup)),
                    .note = format_count(count) + (count == 1 ? " process" : " processes"),
                    .depth = 1,
                    .task = only_cgroup});
    for (const Process* process : group.processes) add_process(*process, 2);
  }
}

void RowList::set_filter(const std::string& text, Selection selection) {
  wanted_.clear();
  unwanted_.clear();
  const auto add = [&](std::string_view term) {
    if (term.empty() || term == "-") return;
    term.starts_with('-') ? unwanted_.emplace_back(term.substr(1)) : wanted_.emplace_back(term);
  };
  for (std::string_view part : split(text, ',')) {
    part = trim(part);
    const std::string_view name = part.substr(part.starts_with('-') ? 1 : 0);
    const bool is_one_term = std::ranges::any_of(all_, [&](const Row& row) { return is_named(row, name); });
    is_one_term ? add(part) : void(std::ranges::for_each(split(part, ' '), add));
  }
  selection_ = std::move(selection);
  arrange();
}

// A filter opens the groups that it may have found something in. A selection of tasks says nothing of
// counters.
bool RowList::is_collapsed(const Row& heading) const {
  const bool is_of_tasks = heading.task != Task{};
  // Whoever types a service's name wants its threads, which its many counters would push off the screen.
  const bool is_named_cgroup =
      heading.label.starts_with(kCgroupCounterPrefix) &&
      std::ranges::any_of(wanted_, [&](std::string_view term) { return is_named(heading, term); });
  if (is_named_cgroup) return !toggled_keys_.contains(heading.key);
  const bool is_opened =
      !wanted_.empty() || (is_of_tasks && (selection_.restricts_tasks() || !only_.empty()));
  return (heading.starts_collapsed && !is_opened) != toggled_keys_.contains(heading.key);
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

const Row* RowList::find(DiskId disk) const {
  const auto found = std::ranges::find(all_, disk, &Row::disk);
  return disk != DiskId::none && found != all_.end() ? &*found : nullptr;
}

const Row* RowList::find(ThreadId thread) const {
  return raw(thread) < by_thread_.size() ? by_thread_[raw(thread)] : nullptr;
}

bool RowList::passes(const Row& row, std::span<const Row* const> headings) const {
  if (!only_.empty()) return only_.contains(row.thread);
  if (row.kind == RowKind::levels) return true;
  if (!selection_.has_cpu(row.cpu)) return false;
  if (row.kind == RowKind::thread &&
      (!selection_.has_task(row.task) || (raw(row.thread) < active_.size() && active_[raw(row.thread)] == 0)))
    return false;
  const auto names_it = [&](std::string_view term) {
    return is_named(row, term) || std::ranges::any_of(headings, [&](const Row* heading) {
             return heading->kind == RowKind::group && mentions(heading->label, term);
           });
  };
  if (std::ranges::any_of(unwanted_, names_it)) return false;
  // A counter that never changed is shown only to someone who asks for it.
  if (row.kind == RowKind::curve && !row.curve->group().empty() && !has_moved(*row.curve))
    return std::ranges::any_of(wanted_, [&](std::string_view term) { return is_named(row, term); });
  return wanted_.empty() || std::ranges::any_of(wanted_, names_it);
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
    } else if (passes(row, headings)) {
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
