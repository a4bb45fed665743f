#include "analyzer/files/cut/cut.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/replay/event_match.h"
#include "analyzer/replay/history.h"
#include "analyzer/replay/replay.h"
#include "format/base/units.h"
#include "format/model/scope_children.h"
#include "format/model/wait_events.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {
namespace {

// The last part of an unfinished trace, up to this long, may lack the events of some CPUs.
constexpr Duration kLongestFlush = std::chrono::seconds(3);

bool frees_memory(const EventType& type) {
  return type.is_sample() &&
         (type.attributes.get("role") == "free" || type.name.find("free") != std::string::npos ||
          type.name.find("realloc") != std::string::npos);
}

bool is_context(const EventType& type) {
  return frees_memory(type) || type.name == "sched:sched_switch" ||
         type.name.starts_with("sched:sched_wak") || type.name == wait_events::kLongWakeup;
}

// Whether an analysis would take the absence of such events for a fault, such as a leak or a lockup.
bool absence_is_evidence(const EventType& type) {
  const bool is_sampled = type.source == EventSource::software || type.source == EventSource::hardware;
  return is_context(type) || is_sampled || type.name.starts_with("timer:");
}

std::string joined(const std::string& left, std::string_view operation, const std::string& right) {
  return left.empty() ? right : fmt::format("({}) {} ({})", left, operation, right);
}

void record_filter(EventType& type, const std::string& filter) {
  type.filter = joined(type.filter, "&&", filter);
  try {
    EventSelector selector = parse_selector(type.selector).at(0);
    selector.filter = type.filter;
    type.selector = to_string(selector);
  } catch (const UsageError&) {
    type.selector = to_string(EventSelector{.name = type.name, .filter = type.filter});
  }
}

void record_earlier_children(const TraceReader& trace, Time time, TraceInfo& info) {
  constexpr size_t kMostChildren = 65'536;
  if (trace.info().scope.all_tasks()) return;
  ScopeChildren children(trace.info(), kMostChildren);
  Replay replay(trace, {});
  replay.on(Note::task_start, [&](const Event& event) {
    if (event.time < time) children.on_start(*event.task, event.record.values);
  });
  replay.on(Note::task_exit, [&](const Event& event) { children.on_exit(*event.task, event.time); });
  replay.read_options().range.end = time;
  replay.run();
  children.store_in_settings(info, time);
}

}  // namespace

Cut::Cut(const TraceReader& trace, CutOptions options)
    : trace_(trace), options_(std::move(options)), family_(trace, options_.selection) {
  const std::vector<Cpu>&recorded = trace.info().scope.cpus, &present = trace.info().cpus;
  const std::vector<Cpu>& known = recorded.empty() ? present : recorded;
  std::vector<Cpu>& cpus = options_.selection.cpus;
  const auto is_unknown = [&](Cpu cpu) { return !known.empty() && std::ranges::count(known, cpu) == 0; };
  if (std::erase_if(cpus, is_unknown) > 0 && cpus.empty())
    throw UsageError(
        fmt::format("--cpu selects nothing: {} has only CPU {}", trace.name(), format_cpu_list(known)));
  choose_types();
  annotations_ = read_annotations(trace);
}

void Cut::choose_types() {
  const TraceInfo& info = trace_.info();
  types_.resize(info.types.size());
  std::vector<bool> is_whole(types_.size(), options_.selectors.empty());
  for (const std::string& selector : options_.selectors) {
    match_events(info, selector);  // throws for a bad selector, and points at the mistake
    for (const EventSelector& event : parse_selector(selector)) {
      for (const EventType& type : info.types) {
        if (!type.is_sample() || !event.matches(type.name)) continue;
        KeptType& kept = types_[raw(type.id)];
        kept.filters.emplace_back(event.filter, type);
        kept.added_filter = joined(kept.added_filter, "||", event.filter);
        if (event.filter.empty()) is_whole[raw(type.id)] = true;
      }
    }
  }
  for (const EventType& type : info.types) {
    KeptType& kept = types_[raw(type.id)];
    if (is_whole[raw(type.id)] || !type.is_sample()) kept = {.filters = {Filter("", type)}};
    kept.ignores_scope =
        options_.keeps_context && is_context(type) && info.sees_all_tasks(type) && info.sees_all_cpus(type);
  }
}

void Cut::describe(TraceInfo& info) const {
  const std::vector<Cpu>& cpus = options_.selection.cpus;
  if (!cpus.empty()) info.scope.cpus = cpus;
  family_.narrow(info.scope);
  for (EventType& type : info.types) {
    const KeptType& kept = types_[raw(type.id)];
    if (type.is_sample() && (!cpus.empty() || !family_.has_all_tasks()))
      type.whole_machine = kept.ignores_scope;
    if (!kept.added_filter.empty()) record_filter(type, kept.added_filter);
  }
  info.settings.set(history::kCut, "1");
}

void Cut::start(CopyPlan& plan) {
  const TraceStatus& status = trace_.status();
  if (!range().touches(status.begin, status.end)) {
    const WallClock* clock = options_.selection.is_by_clock ? &trace_.info().wall_clock : nullptr;
    throw UsageError(fmt::format("--from and --to select nothing of {}: {}", trace_.name(),
                                 describe_range(status, clock)));
  }
  first_ = std::max(range().begin, status.begin);
  last_ = std::min(range().end - Duration{1}, status.end);
  has_begun_ = has_ended_ = false;
  carried_.emplace(trace_, range());
  plan.range = range();
  describe(plan.info);
  // A cut by task already lists all the tasks' children in its scope.
  family_.has_all_tasks() ? record_earlier_children(trace_, first_, plan.info)
                          : forget_earlier_children(plan.info);
  if (!status.complete && status.end - last_ < kLongestFlush)
    plan.info.settings.set(history::kWasUnfinished, "1");
  if (carried_->has_running_tasks()) running_type_.id = plan.info.add_type(running_type_);
  if (!annotations_.empty()) annotation_type_.id = find_or_add_type(plan.info, annotation_type_);

  freed_later_.clear();
  const auto is_kept_free = [&](const EventType& type) {
    return frees_memory(type) && !types_[raw(type.id)].filters.empty();
  };
  if (std::ranges::any_of(trace_.info().types, is_kept_free))
    freed_later_ = find_freed_later(trace_, range());
  if (!freed_later_.empty()) freed_later_type_.id = plan.info.add_type(freed_later_type_);
}

void Cut::begin() {
  Gap thinned{.begin = first_, .end = last_, .reason = GapReason::cut};
  for (const EventType& type : trace_.info().types) {
    const KeptType& kept = types_[raw(type.id)];
    if (kept.filters.empty() || (!kept.added_filter.empty() && absence_is_evidence(type)))
      thinned.types.push_back({type.id});
  }
  if (!thinned.types.empty()) Rewrite::on_gap(thinned);
  carried_->emit_sleepers_at_start(note_sink_);
  carried_->emit_running_tasks(running_type_, note_sink_);
  emit_earlier_maps(trace_, first_, note_sink_);
  for (const Annotation& annotation : annotations_) {
    if (annotation.range.begin < first_) emit_annotation(annotation, range(), annotation_type_, note_sink_);
  }
}

void Cut::end() {
  carried_->emit_sleepers_at_end(note_sink_);
  carried_->emit_waits_at_end([this](const Event& event) { on_event(event); });
  for (const FreedLater& object : freed_later_) {
    const Task owner{.pid = object.pid, .tid = Tid{raw(object.pid)}};
    const std::array<uint64_t, 2> values{raw(object.kind), object.address};
    pass_note(note_event(last_, freed_later_type_, owner, {values.data()}));
  }
}

void Cut::on_time(Time watermark) {
  if (!std::exchange(has_begun_, true)) begin();
  if (watermark >= range().end && !std::exchange(has_ended_, true)) end();
  Rewrite::on_time(watermark);
}

// The counters of the cgroups above a selected one stay, because their limits apply to it.
bool Cut::is_of_other_cgroup(const Event& note) {
  const Field* group = note.type->name == note_name(Note::counter) ? note.type->find_text("group") : nullptr;
  if (options_.selection.cgroups.empty() || group == nullptr) return false;
  std::string_view path = note.record.text(*group);
  if (!path.starts_with(kCgroupCounterPrefix)) return false;
  path.remove_prefix(kCgroupCounterPrefix.size());
  return !family_.has_cgroup_below(path) && !options_.selection.cgroups.match(trace_.cgroups().at_path(path));
}

void Cut::pass_note(const Event& note) {
  if (is_of_other_cgroup(note)) return;
  if (note.task->tid == Tid::unknown || note.type->name == note_name(Note::mark) || family_.has(*note.task))
    Rewrite::on_event(note);
}

void Cut::on_event(const Event& event) {
  if (!event.type->is_sample()) {
    carried_->complete_sample(event, note_sink_);
    return pass_note(event);
  }
  const KeptType& kept = types_[raw(event.type->id)];
  const bool is_in_scope =
      kept.ignores_scope || (options_.selection.has_cpu(event.cpu) && family_.has(*event.task));
  const auto passes = [&](const Filter& filter) { return filter.matches(event); };
  if (is_in_scope && std::ranges::any_of(kept.filters, passes)) Rewrite::on_event(event);
}

// A clipped gap keeps its count, since any of those events may have fallen in the part that stays.
void Cut::on_gap(const Gap& gap) {
  if (!options_.keeps_context && gap.reason != GapReason::edge && !options_.selection.has_cpu(gap.cpu))
    return;
  Gap clipped = gap;
  clipped.begin = std::max(gap.begin, first_);
  clipped.end = std::min(gap.end, range().end);
  Rewrite::on_gap(clipped);
}

const Symbol* Cut::symbol(const Module& module, uint64_t offset) {
  const Symbol* found = Rewrite::symbol(module, offset);
  return found != nullptr ? found : carried_->symbols().find(module.key, offset);
}

}  // namespace kreel::analyzer
