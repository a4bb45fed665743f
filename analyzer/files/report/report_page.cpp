#include "analyzer/files/report/report_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/profile/profile_tables.h"
#include "analyzer/analyses/why/why_report.h"
#include "analyzer/files/report/counter_charts.h"
#include "analyzer/files/report/finding_cards.h"
#include "analyzer/files/report/html_parts.h"
#include "analyzer/render/flame_svg.h"
#include "analyzer/render/markup.h"
#include "analyzer/results/calendar.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kChartPoints = 240;
constexpr size_t kRankedRows = 10;
constexpr size_t kListedRows = 100;

}  // namespace

ReportPage::ReportPage(Replay& replay)
    : replay_(replay), diagnoser_(replay), annotations_(replay.model<Annotations>()) {
  for (const ProfileKind kind : {ProfileKind::on_cpu, ProfileKind::off_cpu, ProfileKind::leaks})
    add_profiler(kind);
  add_analyses();
  if (SchedEvents(replay.info()).switches_on_all_cpus) causes_ = &replay.model<CauseFinder>();
  if (counter_interval(replay.info())) counters_.emplace(replay, kChartPoints);
  // By itself, `info` would read only the index of a large file.
  replay.read_options().index_only = false;
}

void ReportPage::add_profiler(ProfileKind kind) try {
  profilers_.push_back(make_profiler(replay_, {.kind = kind, .grouping = Grouping::comm}));
} catch (const MissingEvents&) {
  // The list of checks says what was not recorded.
}

void ReportPage::add_analyses() {
  for (const AnalysisEntry& entry : all_analyses()) {
    if (entry.name != "info" && !entry.name.starts_with("latency ")) continue;
    Analysis* analysis = analyses_.emplace_back(entry.make()).get();
    auto* latency = dynamic_cast<LatencyAnalysis*>(analysis);
    if (latency != nullptr) latency->keep_heat_map();
    try {
      analysis->start(replay_);
    } catch (const MissingEvents&) {
      continue;
    }
    if (latency != nullptr) latencies_.push_back(latency);
    if (entry.name == "info") info_ = analysis;
  }
}

ReportPage::Section ReportPage::profile_section(Profiler& profiler) const {
  Profile profile = profiler.profile();
  std::string markup = draw_flame_element(profile) + html_list(texts_of(profile.warnings), "caveats");
  if (profile.unit == WeightUnit::samples)
    markup += html_table(function_table(profile), replay_.origin(), kRankedRows);
  return {profile.title, profile.describe(profile.tree.total()), card(markup)};
}

ReportPage::Section ReportPage::note_section() const {
  Table table{.columns = {{"start_ns", "TIME"}, {"duration_ns", "LENGTH"}, {"text", "NOTE"}}};
  for (const auto& [range, text] : annotations_.all()) {
    if (replay_.selection().range.touches(range.begin, range.end))
      table.rows.push_back({range.begin, range.end > range.begin ? Value{length_of(range)} : Value{}, text});
  }
  return {.title = "Notes",
          .markup = table.rows.empty() ? "" : card(html_table(table, replay_.origin(), kListedRows))};
}

ReportPage::Section ReportPage::why_section() const {
  if (causes_ == nullptr) return {};
  causes_->model().refresh();
  std::string markup;
  for (const Table& table : why_report(*causes_, causes_->model().window()).tables) {
    if (!table.rows.empty()) markup += card(html_table(table, replay_.origin(), kListedRows));
  }
  return {.title = "Where the time went", .markup = markup};
}

ReportPage::Section ReportPage::latency_section() const {
  Section section{.title = "Latency"};
  for (LatencyAnalysis* latency : latencies_) {
    const Report report = latency->report(replay_);
    if (latency->heat_map()->extent().total == 0) continue;
    section.markup +=
        card("<div class=\"heat\">" + draw_heat_map(*latency->heat_map(), latency->heat_map_labels()) +
             "</div>" + html_table(report.tables.at(0), replay_.origin(), kRankedRows) +
             html_list(texts_of(report.warnings), "caveats"));
  }
  return section;
}

ReportPage::Section ReportPage::trace_section() const {
  const Report report = info_->report(replay_);
  std::string markup = html_facts(report.facts, replay_.origin());
  for (const Table& table : report.tables) markup += html_table(table, replay_.origin(), kListedRows);
  return {.title = "The trace", .markup = card(markup)};
}

std::vector<ReportPage::Section> ReportPage::sections() {
  std::vector<Section> all{{.title = "Findings", .markup = draw_findings(diagnoser_.diagnosis(), replay_)}};
  all.push_back(note_section());
  all.push_back(why_section());
  const auto after_answer = std::ssize(all);
  for (const auto& profiler : profilers_) all.push_back(profile_section(*profiler));
  all.push_back(latency_section());
  if (counters_) {
    const TimeRange selected = replay_.selection().range;
    const TimeRange shown{std::max(selected.begin, replay_.origin()),
                          std::min(selected.end, replay_.status().end)};
    all.push_back(
        {.title = "Counters", .markup = draw_counter_charts(counters_->series(), shown, replay_.origin())});
  }
  all.push_back(trace_section());
  // Collect the warnings last, because symbolizing the stacks can add more.
  all.insert(all.begin() + after_answer,
             {.title = "Caveats", .markup = html_list(texts_of(replay_.warnings()), "caveats")});
  std::erase_if(all, [](const Section& section) { return section.markup.empty(); });
  return all;
}

std::string ReportPage::heading() const {
  const TraceInfo& info = replay_.info();
  std::vector<std::string> parts{info.kernel_release.empty() ? "" : "Linux " + info.kernel_release,
                                 info.architecture,
                                 format_count(info.cpus.size(), "CPU"),
                                 format_duration(elapsed(replay_.origin(), replay_.status().end)),
                                 format_wall_time(info.wall_clock, replay_.origin()),
                                 replay_.selection() == Selection{} ? "" : "only a selection is shown"};
  std::erase(parts, "");
  return html_text("p", join(parts, " \u00b7 "), "faint");
}

std::string ReportPage::draw() {
  const std::vector<Section> all = sections();
  const std::string& host = replay_.info().host;
  return html_page("kreel report" + (host.empty() ? "" : ": " + host), heading(), all,
                   "Times count from the start of the trace.");
}

}  // namespace kreel::analyzer
