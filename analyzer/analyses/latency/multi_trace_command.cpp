// The time between any events, along a chain of stages.
#include <fmt/core.h>

#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/pairing/pairing.h"
#include "analyzer/replay/event_key.h"

namespace kreel::analyzer {
namespace {

class MultiTrace final : public LatencyAnalysis {
 public:
  MultiTrace()
      : LatencyAnalysis({.title = "From the first stage to the last",
                         .name_heading = "STEP",
                         .subject_columns = {{"from", "", kKey}, {"to", "", kKey}}}) {}

  void declare(Options& options) override {
    options.value("-e,--event", "SELECTOR", "Add a stage, which any of these events can start or end",
                  collect(selectors_));
    options.value("-k,--key", "FIELD[+FIELD]",
                  "Pair events by a field, tid, pid, comm or cpu (default: cpu); key= in -e overrides it",
                  store(key_));
    LatencyAnalysis::declare(options);
  }

 private:
  // One of the events that a stage accepts.
  struct Alternative {
    EventMatch match;
    EventKey key;
    size_t stage;
    std::string name;
    bool has_default_key;
  };
  struct Progress {
    uint32_t alternative = 0;
    // The first event of the chain, if it was seen. Not set at the first stage itself.
    uint32_t first_alternative = 0;
    std::optional<Moment> first;
  };
  using Step = Pairing<EventKey::Values, Progress>;

  std::vector<EventMatch> context_events(const TraceInfo& info) const override {
    std::vector<EventMatch> events;
    bool names_context = false;
    for (const std::string& selector : selectors_) {
      for (EventMatch& match : match_events(info, selector)) {
        names_context |= match.attributes.has("untraced");
        const auto same = std::ranges::find(events, match.type, &EventMatch::type);
        if (same != events.end()) same->filter = Filter("", *match.type);
        if (same == events.end()) events.push_back(std::move(match));
      }
    }
    return names_context ? events : LatencyAnalysis::context_events(info);
  }

  void subscribe(Replay& replay) override {
    const size_t stages = resolve_stages(replay.info());
    std::vector<const EventType*> types;
    for (const Alternative& alternative : alternatives_) types.push_back(alternative.match.type);
    steps_.resize(stages - 1);
    for (Step& step : steps_) step.watch_gaps(replay, types, unpaired());
    // Subscribe in reverse, so that an event in two stages ends one step before it starts the next.
    for (auto index = static_cast<uint32_t>(alternatives_.size()); index-- > 0;)
      replay.on(*alternatives_[index].match.type,
                [this, index](const Event& event) { on_event(index, event); });
    replay.on(Note::task_start, [this](const Event& event) { births_[raw(event.task->tid)] = event.time; });
  }

  size_t resolve_stages(const TraceInfo& info) {
    size_t stages = 0;
    for (const std::string& selector : selectors_) {
      const size_t before = alternatives_.size();
      for (EventMatch& match : match_events(info, selector)) {
        if (!match.attributes.has("untraced")) add_alternative(std::move(match), stages, selector);
      }
      stages += alternatives_.size() > before;
    }
    if (stages < 2) throw UsageError("a chain needs two stages or more: -e FIRST -e SECOND [--key FIELD]");
    return stages;
  }

  void add_alternative(EventMatch match, size_t stage, std::string_view selector) {
    // In order of priority: key= in this selector, then --key, then the key stored when recording.
    const auto stored = match.type->attributes.get("key"), own = match.attributes.get("key");
    const bool is_typed = own && (own != stored || selector.find("key=") != std::string_view::npos);
    EventKey key(is_typed || (own && !key_) ? std::string(*own) : key_.value_or("cpu"), *match.type);
    if (!alternatives_.empty() && key.size() != alternatives_[0].key.size()) {
      throw UsageError(fmt::format("the keys of {} and {} must have the same number of parts",
                                   alternatives_[0].match.type->name, match.type->name));
    }
    // A type that was recorded twice without a filter would give each of its events twice.
    const auto is_twin = [&](const Alternative& other) {
      const EventType &one = *other.match.type, &two = *match.type;
      return other.stage == stage && one.id != two.id && one.name == two.name && one.filter == two.filter;
    };
    if (std::ranges::any_of(alternatives_, is_twin)) return;
    std::string name(match.attributes.get("alias").value_or(match.type->name));
    alternatives_.push_back({std::move(match), std::move(key), stage, std::move(name), !own && !key_});
  }

  SubjectId subject_of(uint32_t from, uint32_t to) {
    const auto [entry, is_new] = subjects_.try_emplace({from, to});
    if (is_new) {
      const Alternative &first = alternatives_[from], &last = alternatives_[to];
      entry->second = add_subject({first.name + " => " + last.name,
                                   {first.name, last.name},
                                   last.stage - first.stage == steps_.size()});
    }
    return entry->second;
  }

  // Whether a tid in the key has been given to a new task since the time `since`.
  bool is_reused(const EventKey& key, const EventKey::Values& values, Time since) const {
    for (size_t part = 0; part < key.size(); ++part) {
      const auto birth =
          key.names_task(part) ? births_.find(static_cast<int64_t>(values[part])) : births_.end();
      if (birth != births_.end() && birth->second > since) return true;
    }
    return false;
  }

  void on_event(uint32_t index, const Event& event) {
    const Alternative& alternative = alternatives_[index];
    if (!alternative.match.filter.matches(event)) return;
    const EventKey::Values key = alternative.key.of(event);
    const size_t stage = alternative.stage;
    Progress progress{index};
    const auto belongs = [&](const Step::Start& start) {
      return !is_reused(alternative.key, key, start.at.time);
    };
    if (const Step::Start* start = stage > 0 ? steps_[stage - 1].end(key, event.time, belongs) : nullptr) {
      const bool is_selected =
          measure(subject_of(start->tag.alternative, index), start->at, event) != nullptr;
      crosses_tasks_ |= is_selected && alternative.has_default_key && start->at.task.tid != event.task->tid;
      progress.first_alternative = stage == 1 ? start->tag.alternative : start->tag.first_alternative;
      progress.first = stage == 1 ? start->at : start->tag.first;
    }
    if (stage < steps_.size()) {
      steps_[stage].start(key, moment_of(event), progress);
    } else if (stage > 1 && progress.first) {
      measure(subject_of(progress.first_alternative, index), *progress.first, event);
    }
  }

  // In an arbitrary chain a start need not have an end, so open starts are counted but not listed as ongoing.
  uint64_t visit_open() override {
    uint64_t open = 0;
    for (const Step& step : steps_) open += step.open().size();
    return open;
  }

  // Whether the real end of a pair and a later start could both be missing, so that the wrong events pair up.
  bool may_mispair(const Alternative& alternative) const {
    const TraceInfo& info = replay().info();
    const EventType& type = *alternative.match.type;
    if (alternative.key.keeps_to_a_cpu()) return false;
    return !info.sees_all_cpus(type) || (!info.sees_all_tasks(type) && !alternative.key.keeps_to_a_process());
  }

  void conclude(Report& report) override {
    if (crosses_tasks_) {
      report.warnings.push_back(
          {WarningCode::uncertain,
           "without --key, events are paired by CPU, and some pairs start and end in different tasks; give "
           "--key tid to pair within a task, or --key cpu if you meant this"});
    }
    const auto partial = std::ranges::find_if(alternatives_, [this](auto& one) { return may_mispair(one); });
    if (partial != alternatives_.end()) {
      report.warnings.push_back({WarningCode::partial_recording,
                                 partial->match.type->name +
                                     " was recorded for some tasks or CPUs only, so a start may be paired "
                                     "with the wrong end; record with -a"});
    }
  }

  std::vector<std::string> selectors_;
  std::optional<std::string> key_;
  std::vector<Alternative> alternatives_;
  bool crosses_tasks_ = false;
  std::vector<Step> steps_;  // from each stage to the next
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, SubjectId> subjects_;
  absl::flat_hash_map<int64_t, Time> births_;  // by tid: when the latest task with that tid started
};

}  // namespace

void add_multi_trace_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "multi-trace",
                 .summary = "The time between any events, paired by a key",
                 .examples =
                     "kreel multi-trace -e irq:softirq_entry -e irq:softirq_exit trace.kreel\n"
                     "kreel multi-trace -e sched:sched_waking -e 'sched:sched_switch//key=next_pid/' \\\n"
                     "    --key pid --than 5ms --detail trace.kreel",
                 .make = [] { return std::make_unique<MultiTrace>(); }});
}

}  // namespace kreel::analyzer
