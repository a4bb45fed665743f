#include "analyzer/files/fleet/fleet_page.h"

#include <fmt/core.h>

#include "analyzer/files/report/html_page.h"
#include "analyzer/files/report/html_parts.h"
#include "analyzer/render/markup.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostRows = 1000;
// A longer list of traces is folded.
constexpr size_t kOpenRows = 8;

std::string group_card(const Fleet& fleet, const FleetGroup& group) {
  Table traces{.columns = {{"", "HOST"}, {"", "KERNEL"}, {"", "TIME"}, {"", "FILE"}}};
  for (const auto& [path, one] : group.traces) traces.rows.push_back({one.host, one.kernel, one.time, path});
  return fmt::format(
      R"(<div class="card finding {0}"><h3><span class="badge">{0}</span>{1}</h3>{2}{3}<details{4}><summary>{5}</summary>{6}</details></div>)",
      to_string(group.severity), escape_markup(fleet.summary_of(group)),
      html_text("p", "The worst, in " + group.worst_path + ": " + group.worst.summary),
      group.worst.advice.empty() ? "" : html_text("p", "Next step: " + group.worst.advice),
      traces.rows.size() <= kOpenRows ? " open" : "", format_count(traces.rows.size(), "trace"),
      html_table(traces, {}, kMostRows));
}

}  // namespace

std::string draw_fleet_page(const Fleet& fleet) {
  Report report = fleet.report();
  std::string cards;
  for (const FleetGroup& group : fleet.groups()) cards += group_card(fleet, group) + '\n';
  std::vector<PageSection> sections{
      {.title = "Causes",
       .markup = cards.empty() ? card(html_text("p", report.tables.front().when_empty)) : cards}};
  for (Table& table : std::span(report.tables).subspan(1)) {
    const std::string title = std::exchange(table.title, "");
    if (!table.rows.empty())
      sections.push_back({.title = title, .markup = card(html_table(table, {}, kMostRows))});
  }
  const std::string heading = fmt::format("{} from {}", format_count(fleet.readable(), "trace"),
                                          format_count(fleet.host_count(), "host"));
  return html_page("kreel fleet", html_text("p", heading, "faint"), sections,
                   "Times are on each host's clock.");
}

}  // namespace kreel::analyzer
