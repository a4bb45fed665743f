// Summarises a trace: the machine, the events and the losses.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/info/overhead.h"
#include "analyzer/analyses/privacy/privacy_survey.h"
#include "analyzer/replay/history.h"
#include "analyzer/results/calendar.h"
#include "analyzer/results/value.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/file/read/joined_files.h"

namespace kreel::analyzer {
namespace {

// A file up to this size is read in full, which takes a few milliseconds and checks it for damage. For a
// larger file, only the index is read.
constexpr uint64_t kLargestCheckedFile = uint64_t{16} << 20;

template <typename Id>
std::string list_ids(const std::vector<Id>& ids) {
  std::vector<std::string> texts;
  for (const Id id : ids) texts.push_back(std::to_string(raw(id)));
  return join(texts, ",");
}

std::string describe(const Scope& scope) {
  std::vector<std::string> parts;
  if (!scope.pids.empty()) parts.push_back("process " + list_ids(scope.pids));
  if (!scope.tids.empty()) parts.push_back("thread " + list_ids(scope.tids));
  if (!scope.cgroup.empty()) parts.push_back("cgroup " + scope.cgroup);
  if (parts.empty()) parts.emplace_back("all tasks");
  return join(parts, ", ") + (scope.cpus.empty() ? "" : " on CPU " + format_cpu_list(scope.cpus));
}

std::vector<std::string> history_of(const TraceInfo& info) {
  std::vector<std::string> steps;
  for (const auto& [name, value] : info.settings) {
    if (name.starts_with(history::kPrefix)) steps.push_back(name.substr(history::kPrefix.size()));
  }
  return steps;
}

Table gap_table(const GapTotals& gaps) {
  Table table{.key = "gaps",
              .title = "Gaps",
              .columns = {{"reason", "REASON", kKey},
                          {"gaps", "GAPS", kMeasure},
                          {"lost", "EVENTS", kMeasure},
                          {"duration_ns", "DURATION", kMeasure},
                          {"start_ns", "FROM", kKey},
                          {"end_ns", "TO"},
                          {"affected", "", kMeasure}}};
  for (const auto& [reason, total] : gaps.by_reason()) {
    if (reason == GapReason::edge) continue;
    table.rows.push_back(
        {to_string(reason), total.gaps, total.lost, total.duration, total.first, total.last, total.affected});
  }
  return table;
}

Table file_table(const JoinedFiles& joined) {
  Table table{.key = "files",
              .title = "Files",
              .columns = {{"path", "FILE", kKey},
                          {"start_time", "START"},
                          {"end_time", "END"},
                          {"start_ns"},
                          {"end_ns"},
                          {"size_bytes", "SIZE", kMeasure},
                          {"kernel", "KERNEL"},
                          {"complete", "COMPLETE"}}};
  for (const JoinedFile& file : joined.files()) {
    const TraceStatus& status = file.reader.status();
    const TraceInfo& info = file.reader.info();
    table.rows.push_back({file.reader.name(),
                          format_wall_time(info.wall_clock, file.first - file.placement.shift),
                          format_wall_time(info.wall_clock, status.end), file.first, file.last,
                          ByteCount{file.reader.file_size()}, info.kernel_release,
                          status.complete && status.damage_count == 0});
  }
  return table;
}

class Info final : public Analysis {
 public:
  void declare(Options& options) override {
    options.flag("--privacy", "List what the trace would reveal, and what 'kreel redact' does about it",
                 lists_privacy_);
  }

  void start(Replay& replay) override {
    if (lists_privacy_) {
      if (replay.selection() != Selection{} || replay.has_intervals())
        throw UsageError("--privacy covers the whole file; use 'kreel cut' first to share a part");
      survey_.emplace(replay);
      return;
    }
    counts_.resize(replay.info().types.size());
    cost_.emplace(replay);
    // Each chunk stores its event counts, so events need decoding only for a selection or for intervals.
    counts_events_ = replay.selection() != Selection{} || replay.has_intervals();
    if (!counts_events_) {
      index_only_ = replay.trace().file_size() > kLargestCheckedFile;
      replay.read_options().index_only = index_only_;
    }
    for (const EventType& type : replay.info().types) {
      if (!counts_events_) break;
      replay.on(
          type, {},
          [this, &replay](const Event& event) {
            counts_[raw(event.type->id)] += replay.selection().has(event);
          },
          Edges::include);
    }
    replay.on_gap([this, &replay](Gap gap) {
      const Selection& selection = replay.selection();
      if (is_omission(gap.reason)) {
        gap.begin = std::max(gap.begin, selection.range.begin);
        gap.end = std::min(gap.end, selection.range.end);
      }
      if (selection.range.touches(gap.begin, gap.end) && selection.has_cpu(gap.cpu)) gaps_.add(gap);
    });
  }

  bool needs_only_selected_time() const override { return true; }
  // It counts what the trace holds.
  Accuracy accuracy_with_omissions() const override { return Accuracy::exact; }

  Report report(Replay& replay) override {
    if (survey_) {
      const bool is_redacted = replay.info().settings.has(history::kRedacted);
      return {.facts = {{"redacted", "Redacted", is_redacted}}, .tables = {survey_->table()}};
    }
    if (!counts_events_) counts_ = replay.status().type_counts;
    if (index_only_) cost_->read_end();
    std::vector<Fact> all = facts(replay);
    std::ranges::move(cost_->facts(gaps_), std::back_inserter(all));
    Report report{.facts = std::move(all), .tables = {type_table(replay.info()), gap_table(gaps_)}};
    if (const JoinedFiles* joined = replay.trace().joined()) report.tables.push_back(file_table(*joined));
    return report;
  }

  void next_interval() override {
    std::ranges::fill(counts_, 0);
    gaps_ = {};
    cost_->next_interval();
  }

 private:
  // The events of bursts and of long waits are left out unless the recorder ever used them.
  bool is_listed(const EventType& type) const {
    const bool is_reserve = type.attributes.has(kBurstAttribute) || type.name.starts_with("kreel:");
    return type.is_sample() && (!is_reserve || counts_[raw(type.id)] > 0);
  }

  std::vector<Fact> facts(const Replay& replay) const {
    const TraceInfo& info = replay.info();
    const TraceStatus& status = replay.status();
    uint64_t events = 0;
    std::map<std::string, uint64_t> by_name;
    for (const EventType& type : info.types) {
      if (!is_listed(type)) continue;
      events += counts_[raw(type.id)];
      by_name[type.name] += counts_[raw(type.id)];
    }
    Table counts{.is_map = true}, settings{.is_map = true};
    for (const auto& [name, count] : by_name) counts.rows.push_back({name, count});
    for (const auto& [name, value] : info.settings) settings.rows.push_back({name, value});
    const uint64_t size =
        replay.trace().is_file() ? replay.trace().file_size() : status.bytes_read + sizeof(FileHeader);
    const std::vector<std::string> history = history_of(info);
    const char* dropped = info.settings.has(history::kCut) ? "Cut from start" : "Overwritten";
    return {{"host", "Host", text_or_null(info.host)},
            {"kernel", "Kernel", text_or_null(info.kernel_release)},
            {"architecture", "Architecture", text_or_null(info.architecture)},
            {"cpu_count", "CPUs", info.cpus.size()},
            {"writer", "Written by", text_or_null(info.writer)},
            {"command_line", "Command", text_or_null(join(info.command_line, " "))},
            {"presets", info.presets.empty() ? "" : "Presets", info.presets},
            {"scope", "Scope", describe(info.scope)},
            {"history", history.empty() ? "" : "History", history},
            {"start_time", "Start", text_or_null(format_wall_time(info.wall_clock, status.begin))},
            {"end_time", "End", text_or_null(format_wall_time(info.wall_clock, status.end))},
            {"duration_ns", "Duration", status.end - status.begin},
            {"dropped_ns", status.begin > info.start ? dropped : "", elapsed(info.start, status.begin)},
            {"clock", "", info.clock},
            {"clock_start_ns", "", to_ns(status.begin)},
            {"size_bytes", "Size", ByteCount{size}},
            {"events", "Events", events},
            {"lost", "Lost", gaps_.lost()},
            {"late", status.late > 0 ? "Late events" : "", status.late},
            {"complete", "Complete", status.complete && status.damage_count == 0},
            {"checked", index_only_ ? "Checked" : "",
             index_only_ ? "index only; 'kreel verify' reads it all" : "all"},
            {"event_counts", "", std::move(counts)},
            {"settings", "", std::move(settings)}};
  }

  Table type_table(const TraceInfo& info) const {
    Table table{.key = "types",
                .columns = {{"name", "EVENT", kKey},
                            {"count", "COUNT", kMeasure},
                            {"stacks", "STACKS"},
                            {"filter", "FILTER"},
                            {"selector", ""},
                            {"whole_machine", ""},
                            {"fields", ""}}};
    for (const EventType& type : info.types) {
      if (!is_listed(type)) continue;
      table.rows.push_back({type.name, counts_[raw(type.id)], type.attributes.has("stack"),
                            text_or_null(type.filter), type.selector, type.whole_machine,
                            type.field_names()});
    }
    std::ranges::stable_sort(table.rows, std::greater{},
                             [](const auto& row) { return *row[1].template get<uint64_t>(); });
    table.is_ranked = true;
    return table;
  }

  bool lists_privacy_ = false;
  std::optional<PrivacySurvey> survey_;
  std::optional<RecordingCost> cost_;
  bool counts_events_ = false;
  bool index_only_ = false;
  std::vector<uint64_t> counts_;  // by TypeId
  GapTotals gaps_;
};

}  // namespace

void add_info_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "info",
                 .summary = "Summarise a trace: machine, events and losses",
                 .examples = "kreel info trace.kreel\nkreel info --privacy trace.kreel",
                 .group = CommandGroup::inspect,
                 .make = [] { return std::make_unique<Info>(); }});
}

}  // namespace kreel::analyzer
