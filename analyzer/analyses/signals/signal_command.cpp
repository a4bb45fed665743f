// Lists who sent which signal to whom, and with what result.
#include <fmt/core.h>

#include <map>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/signals/sent_signal.h"
#include "analyzer/analyses/signals/signal_names.h"
#include "analyzer/analyses/signals/signal_targets.h"
#include "analyzer/models/pairing/stage_type.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostListed = 50'000;
constexpr size_t kMostSignalRows = 100'000;

using Origin = SentSignal::Origin;
constexpr std::array kOrigins{"task", "kernel", "interrupt"};
// Indexed by sa_handler: SIG_DFL, SIG_IGN, or anything else.
constexpr std::array kActions{"default", "ignored", "handler"};

struct SignalTally {
  SentSignal sent;  // the latest
  uint64_t count = 0;
  std::array<uint64_t, SentSignal::kResults.size()> results{};
};

// The signal, its origin, its sender and its target.
using TallyKey = std::tuple<int64_t, Origin, Pid, std::array<char, 16>, Tid, std::array<char, 16>>;

struct Taken {
  Task task;
  uint64_t count = 0;
};

Options::Setter add_names(Selection& names) {
  return [&names](std::string_view list) {
    if (trim(list).empty()) throw UsageError("give the name of a task, such as 'nginx*'");
    for (const std::string_view name : split(list, ',')) names.comms.emplace_back(trim(name));
  };
}

// Falls back on the tid if the trace does not show the thread's process. The two are usually the same.
Pid pid_or_tid(const Task& task) { return task.pid != Pid::unknown ? task.pid : Pid{raw(task.tid)}; }

class Signals final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("-s,--signal", "SIGNAL[,SIGNAL]", "Only these signals, by name or number",
                  collect(signal_lists_));
    options.value("--target", "GLOB[,GLOB]", "Only signals to tasks with these names",
                  add_names(target_names_));
    options.value("--sender", "GLOB[,GLOB]", "Only signals from tasks with these names",
                  add_names(sender_names_));
    options.flag("--all", "Include tasks outside the target of the recording", shows_all_);
    options.flag("--no-stacks", "Leave out the stack traces", hides_stacks_);
  }

  void start(Replay& replay) override {
    replay_ = &replay;
    generate_ = find_stage_type(replay.info(), "signal:signal_generate", {"sig", "code", "pid"});
    if (generate_ == nullptr) throw MissingEvents(replay, "signal events", "--preset signal -a");
    for (const std::string& list : signal_lists_) {
      for (const int64_t number : parse_signals(architecture(), list)) numbers_.push_back(number);
    }
    shows_all_ |= replay.selection().restricts_tasks();
    targets_.emplace(replay);
    const auto on_sent = [this, reader = SentSignalReader(*generate_)](const Event& event) {
      targets_->learn(*event.task);
      add(reader.read(event), event.stack);
    };
    replay.on(*generate_, on_sent, Edges::include);
    if (const auto* type = find_stage_type(replay.info(), "signal:signal_deliver", {"sig", "sa_handler"})) {
      const auto on_taken = [this, &number = *type->find_integer("sig"),
                             &handler = *type->find_integer("sa_handler")](const Event& event) {
        add_taken(event, event.record.signed_integer(number), event.record.integer(handler));
      };
      replay.on(*type, on_taken, Edges::include);
    }
  }

  Report report(Replay& replay) override {
    Report report{.facts = {{"count", "Signals", count_},
                            {"out_of_scope", others_ > 0 ? "Other signals (see --all)" : "", others_}},
                  .tables = {signal_table(), summary_table(), taken_table()}};
    if (count_ == 0) warn_of_empty_selection(replay, "signal", report.warnings);
    add_warnings(report.warnings);
    return report;
  }

  void next_interval() override {
    listed_.clear();
    tallies_.clear();
    taken_.clear();
    count_ = others_ = 0;
    lacks_rows_ = false;
  }

 private:
  const std::string& architecture() const { return replay_->info().architecture; }
  bool is_wanted(int64_t number) const {
    return numbers_.empty() || std::ranges::count(numbers_, number) > 0;
  }

  // --pid and --comm match either the sender or the target.
  bool is_selected(const SentSignal& sent) const {
    const Selection& selection = replay_->selection();
    const bool has_sender = sent.origin != Origin::interrupt;
    return selection.range.contains(sent.time) && selection.has_cpu(sent.cpu) && is_wanted(sent.number) &&
           (selection.has_task(sent.target) || (has_sender && selection.has_task(sent.sender))) &&
           target_names_.has_task(sent.target) &&
           (sender_names_.comms.empty() || (has_sender && sender_names_.has_task(sent.sender)));
  }

  bool concerns_scope(const SentSignal& sent) const {
    const bool cannot_tell = replay_->info().pid_namespace != 0;
    return !generate_->whole_machine || cannot_tell || targets_->is_in_scope(sent.sender) ||
           targets_->is_in_scope({pid_or_tid(sent.target), sent.target.tid});
  }

  void add(SentSignal sent, const Stack* stack) {
    sent.target.pid = targets_->process_of(sent.target.tid, sent.time);
    if (!is_selected(sent)) return;
    if (!shows_all_ && !concerns_scope(sent)) {
      ++others_;
      return;
    }
    ++count_;
    const TallyKey key{sent.number,     sent.origin,
                       sent.sender.pid, std::bit_cast<std::array<char, 16>>(sent.sender.comm),
                       sent.target.tid, std::bit_cast<std::array<char, 16>>(sent.target.comm)};
    if (SignalTally* tally = find_or_add(tallies_, key)) {
      tally->sent = sent;
      ++tally->count;
      ++tally->results[sent.result];
    }
    if (listed_.size() == kMostListed) return;
    sent.stack = replay_->stacks().keep(hides_stacks_ ? nullptr : stack);
    // In an interrupt, the user frames belong to an unrelated task.
    if (sent.origin == Origin::interrupt) sent.stack = replay_->stacks().kernel_part(sent.stack);
    listed_.push_back(sent);
  }

  void add_taken(const Event& event, int64_t number, uint64_t handler) {
    const Task& task = *event.task;
    targets_->learn(task);
    // This event does not say who sent the signal.
    if (!sender_names_.comms.empty() || !is_wanted(number) || !replay_->selection().has(event)) return;
    if (!target_names_.has_task(task)) return;
    if (Taken* taken = find_or_add(taken_, {task.tid, task.birth, number, std::min<uint64_t>(handler, 2)}))
      *taken = {task, taken->count + 1};
  }

  template <typename Key, typename Row>
  Row* find_or_add(std::map<Key, Row>& rows, const Key& key) {
    if (rows.size() < kMostSignalRows || rows.contains(key)) return &rows[key];
    lacks_rows_ = true;
    return nullptr;
  }

  // The trace may reveal a thread's process only after the signal, when the thread handles it or exits.
  Task target_of(const SentSignal& sent) const {
    Task target = sent.target;
    if (target.pid == Pid::unknown) target.pid = targets_->process_of(target.tid, sent.time);
    return target;
  }

  static std::vector<Column> party_columns() {
    return {{"signal", "", kKey},          {"name", "SIGNAL", kKey},    {"origin", "ORIGIN", kKey},
            {"sender_comm", "FROM", kKey}, {"sender_pid", "PID", kKey}, {"target_comm", "TO", kKey},
            {"target_pid", "PID", kKey},   {"target_pid_certain", ""},  {"target_tid", "TID", kKey}};
  }

  std::vector<Value> party_cells(const SentSignal& sent) const {
    const Task target = target_of(sent);
    return {sent.number,
            signal_name(architecture(), sent.number),
            kOrigins[raw(sent.origin)],
            sent.origin == Origin::interrupt ? Value() : Value(sent.sender.comm.view()),
            sent.sender.pid,
            target.comm.view(),
            pid_or_tid(target),
            target.pid != Pid::unknown,
            target.tid};
  }

  Table signal_table() const {
    Table table{.key = "signals", .columns = party_columns(), .when_empty = "No signals."};
    table.columns.insert(table.columns.begin(), {"time_ns", "TIME", kKey});
    table.columns.insert(table.columns.end(), {{"directed_at", "SCOPE"},
                                               {"sender_tid", ""},
                                               {"cpu", "", kKey},
                                               {"code", ""},
                                               {"cause", "CAUSE"},
                                               {"result", "RESULT"},
                                               {"stack", "STACK"}});
    for (const SentSignal& sent : listed_) {
      std::vector<Value>& cells = table.rows.emplace_back(party_cells(sent));
      cells.insert(cells.begin(), sent.time);
      cells.insert(cells.end(), {sent.to_process ? Value(*sent.to_process ? "process" : "thread") : Value(),
                                 sent.sender.tid, sent.cpu, sent.code,
                                 signal_cause(architecture(), sent.number, sent.code),
                                 SentSignal::kResults[sent.result], replay_->name(sent.stack)});
    }
    return table;
  }

  Table summary_table() const {
    Table table{.key = "summary", .title = "Signals sent", .columns = party_columns(), .is_ranked = true};
    table.columns.insert(table.columns.end(), {{"count", "COUNT", kMeasure},
                                               {"ignored", "IGNORED", kMeasure},
                                               {"coalesced", "COALESCED", kMeasure},
                                               {"overflowed", "OVERFLOWED", kMeasure}});
    for (const auto* entry : by_count(tallies_)) {
      const SignalTally& tally = entry->second;
      std::vector<Value>& cells = table.rows.emplace_back(party_cells(tally.sent));
      cells.emplace_back(tally.count);
      for (const size_t result : {SentSignal::kIgnored, SentSignal::kCoalesced, SentSignal::kOverflow})
        cells.push_back(tally.results[SentSignal::kUnknownResult] == 0 ? Value(tally.results[result])
                                                                       : Value());
    }
    return table;
  }

  Table taken_table() const {
    Table table{.key = "taken",
                .title = "Signals acted on",
                .columns = {{"signal", "", kKey},
                            {"name", "SIGNAL", kKey},
                            {"comm", "TASK", kKey},
                            {"pid", "PID", kKey},
                            {"tid", "TID", kKey},
                            {"action", "ACTION", kKey},
                            {"count", "COUNT", kMeasure}},
                .is_ranked = true};
    for (const auto* entry : by_count(taken_)) {
      const auto& [tid, birth, number, action] = entry->first;
      const auto& [task, count] = entry->second;
      table.rows.push_back({number, signal_name(architecture(), number), task.comm.view(), task.pid, tid,
                            kActions[action], count});
    }
    return table;
  }

  template <typename Rows>
  static std::vector<const typename Rows::value_type*> by_count(const Rows& rows) {
    std::vector<const typename Rows::value_type*> ranked;
    for (const auto& entry : rows) ranked.push_back(&entry);
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto* entry) { return entry->second.count; });
    return ranked;
  }

  void add_warnings(Warnings& warnings) const {
    const TraceInfo& info = replay_->info();
    const bool has_names = !target_names_.comms.empty() || !sender_names_.comms.empty();
    if (has_names && count_ + others_ == 0 && !replay_->has_intervals())
      warnings.push_back({WarningCode::empty_selection,
                          "no signal matches --target or --sender; leave them out to see the task names"});
    warn_of_cut_list("first", kMostListed, count_, "signal", "choose with --signal or --from", warnings);
    if (lacks_rows_)
      warnings.push_back(
          {WarningCode::left_out,
           "the summaries stop at " + format_count(kMostSignalRows, "row") + "; choose with --signal"});
    if (!info.sees_all_tasks(*generate_) || !info.sees_all_cpus(*generate_)) {
      warnings.push_back(
          {WarningCode::partial_recording,
           "signals were recorded for only some tasks or CPUs; '--preset signal' records every sender"});
    }
    warn_of_partial_recording(*generate_, warnings);
    if (info.pid_namespace != 0)
      warnings.push_back({WarningCode::uncertain,
                          "sender ids are in the recorder's pid namespace, but target ids in the host's"});
  }

  std::vector<std::string> signal_lists_;
  Selection target_names_, sender_names_;
  bool shows_all_ = false;
  bool hides_stacks_ = false;

  Replay* replay_ = nullptr;
  const EventType* generate_ = nullptr;
  std::vector<int64_t> numbers_;
  std::optional<SignalTargets> targets_;
  std::vector<SentSignal> listed_;
  std::map<TallyKey, SignalTally> tallies_;
  std::map<std::tuple<Tid, Time, int64_t, uint64_t>, Taken> taken_;  // by thread, signal and action
  uint64_t count_ = 0;
  uint64_t others_ = 0;
  bool lacks_rows_ = false;
};

}  // namespace

void add_signal_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "signal",
                 .summary = "Who sent which signal to whom, with the sender's stack",
                 .examples = "kreel-record --preset signal -p 1234\n"
                             "kreel signal --signal KILL,TERM --target 'nginx*' trace.kreel",
                 .preset = "signal",
                 .make = [] { return std::make_unique<Signals>(); }});
}

}  // namespace kreel::analyzer
