// Memory that was allocated and never freed, by stack.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/leaks/leak_findings.h"
#include "analyzer/analyses/leaks/resident_growth.h"
#include "analyzer/models/heap/leak_tracker.h"
#include "analyzer/models/system_counters/counter_reader.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/results/value.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::string describe_growth(const Leak& leak) {
  if (!leak.is_steady) return "";
  return "+" + (leak.bytes > 0 ? format_size(leak.growth()) : format_count(leak.growth())) + "/s";
}

std::string describe_owner(const Leak& leak) {
  const std::string others = leak.owners > 1 ? fmt::format(" +{}", leak.owners - 1) : "";
  return fmt::format("{} ({}){}", leak.owner.comm.view(), raw(leak.owner.pid), others);
}

std::string describe_precision(const Leak& leak) {
  if (leak.is_estimate) return leak.is_lower_bound ? "low estimate" : "estimate";
  return leak.is_lower_bound ? "lower bound" : "";
}

// Moves the stacks out of `leaks`, because they take most of the memory of a large result.
Table leak_table(std::string key, std::string title, std::vector<Leak>& leaks, const LeakSummary& summary) {
  const bool has_suspect =
      std::ranges::any_of(leaks, [&](const Leak& leak) { return is_suspect(leak, summary); });
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"bytes", summary.has_sizes ? "BYTES" : "", kMeasure},
                          {"objects", "OBJECTS", kMeasure},
                          {"precision", "PRECISION"},
                          {"reason", "REASON", kKey},
                          {"growth", "GROWTH"},
                          {"suspect", has_suspect ? "SUSPECT" : ""},
                          {"oldest_age_ns", "OLDEST"},
                          {"youngest_age_ns", "YOUNGEST"},
                          {"freed", "FREED", kMeasure},
                          {"process", "PROCESS"},
                          {"cache", "CACHE"},
                          {"pid", "", kKey},
                          {"comm", "", kKey},
                          {"event", "", kKey},
                          {"lower_bound", ""},
                          {"estimated", ""},
                          {"seen_objects", "", kMeasure},
                          {"steady", ""},
                          {"growth_per_second", "", kMeasure},
                          {"first_ns", ""},
                          {"last_ns", ""},
                          {"function"},
                          {"stack", "STACK", kKey}},
              .is_ranked = true};
  for (Leak& leak : leaks) {
    table.rows.push_back({ByteCount{leak.bytes},
                          leak.objects,
                          text_or_null(describe_precision(leak)),
                          text_or_null(to_string(leak.doubt)),
                          text_or_null(describe_growth(leak)),
                          is_suspect(leak, summary),
                          elapsed(leak.first, summary.as_of),
                          elapsed(leak.last, summary.as_of),
                          leak.freed,
                          describe_owner(leak),
                          text_or_null(leak.cache),
                          leak.owner.pid,
                          leak.owner.comm.view(),
                          leak.event,
                          leak.is_lower_bound,
                          leak.is_estimate,
                          leak.seen_objects,
                          leak.is_steady,
                          leak.growth(),
                          leak.first,
                          leak.last,
                          leak_site(leak),
                          Value{}});
    if (stops_short(leak) && leak.stack.back().name != kTruncated)
      leak.stack.push_back({.name = std::string(kTruncated)});
    table.rows.back().back().held = std::move(leak.stack);
  }
  return table;
}

struct Total {
  uint64_t objects = 0;
  uint64_t bytes = 0;

  void add(const Leak& leak) {
    objects += leak.objects;
    bytes += leak.bytes;
  }
};

Table reason_table(const LeakSummary& summary) {
  std::map<Doubt, Total> totals;
  for (const Leak& leak : summary.uncertain) totals[leak.doubt].add(leak);
  Table table{.key = "reasons",
              .title = "Why they are uncertain",
              .columns = {{"bytes", summary.has_sizes ? "BYTES" : "", kMeasure},
                          {"objects", "OBJECTS", kMeasure},
                          {"reason", "REASON", kKey},
                          {"meaning", "MEANING"}}};
  for (const auto& [doubt, total] : totals) {
    table.rows.push_back({ByteCount{total.bytes}, total.objects, to_string(doubt), explain(doubt)});
  }
  return table;
}

std::vector<Fact> facts(const LeakSummary& summary) {
  Total leaked;
  for (const Leak& leak : summary.leaks) leaked.add(leak);
  const bool is_estimate = summary.sample_one_in > 1;
  const std::string label = is_estimate ? " (estimate)" : "";
  return {{"allocations", "Allocations seen", summary.allocations},
          {"frees", "Allocations freed", summary.frees},
          {"leaked_objects", "Objects never freed" + label, leaked.objects},
          {"leaked_bytes", summary.has_sizes ? "Bytes never freed" + label : "", ByteCount{leaked.bytes}},
          {"min_age_ns", "Minimum age", summary.min_age},
          {"estimated", "", is_estimate},
          {"sample_one_in", is_estimate ? "Sampled, one in" : "", summary.sample_one_in}};
}

std::string folded_stacks(const std::vector<Leak>& leaks) {
  std::string text;
  for (const Leak& leak : leaks) {
    text += fmt::format("{} {}\n", fold(leak.stack.empty() ? CallStack{{.name = leak.event}} : leak.stack),
                        leak.weight());
  }
  return text;
}

class Kmemleak final : public Analysis {
 public:
  // Both allocations and frees are missing.
  Accuracy accuracy_with_omissions() const override { return Accuracy::estimate; }

  void declare(Options& options) override {
    options_.declare(options);
    options.flag("--folded", "Print folded stacks, the input format of flame graph tools", folded_);
  }

  void start(Replay& replay) override {
    tracker_ = &replay.model<LeakTracker>(options_);
    if (counter_interval(replay.info())) resident_.emplace(replay, *tracker_);
  }

  Report report(Replay& replay) override {
    LeakSummary summary = tracker_->summarize();
    Report report{.facts = facts(summary), .warnings = summary.warnings, .findings = leak_findings(summary)};
    if (folded_) report.attachments.push_back({"-", folded_stacks(summary.leaks)});
    if (resident_ && summary.follows_programs) resident_->add_to(report);
    if (std::ranges::any_of(summary.leaks, [](const Leak& leak) { return stops_short(leak); }))
      report.warnings.push_back({WarningCode::no_stacks, std::string(kShortStacks)});
    const bool has_suspect = !report.findings.empty();
    Table leaks = leak_table(
        "leaks",
        has_suspect ? "Not freed: the suspects are likely leaks" : "Not freed, and perhaps still in use",
        summary.leaks, summary);
    leaks.when_empty = summary.allocations == 0    ? "No allocation was seen, so nothing is known of leaks."
                       : summary.uncertain.empty() ? "No leaks."
                                                   : "The trace proves no leak.";
    report.tables.push_back(std::move(leaks));
    report.tables.push_back(leak_table("uncertain", "Uncertain", summary.uncertain, summary));
    report.tables.push_back(reason_table(summary));
    if (summary.allocations == 0) warn_of_empty_selection(replay, "allocation", report.warnings);
    return report;
  }

 private:
  LeakOptions options_;
  bool folded_ = false;
  LeakTracker* tracker_ = nullptr;
  std::optional<ResidentGrowth> resident_;
};

}  // namespace

void add_kmemleak_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back(
      {.name = "kmemleak",
       .aliases = {"leaks"},
       .summary = "Memory that was allocated and never freed, by stack",
       .examples =
           "kreel kmemleak trace.kreel\n"
           "kreel kmemleak --from 10s --to 20s --min-age 30s trace.kreel\n"
           "kreel kmemleak --alloc 'kprobes:get//ptr=object/' --free 'kprobes:put//ptr=object/' trace.kreel",
       .preset = "kmemleak",
       .diagnoses = true,
       .make = [] { return std::make_unique<Kmemleak>(); }});
}

}  // namespace kreel::analyzer
