// Turns a comparison into tables, and into a profile for a differential flame graph.
#include <fmt/core.h>

#include "analyzer/analyses/common/portable_names.h"
#include "analyzer/analyses/diff/diff.h"
#include "analyzer/results/time_ranges.h"
#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

std::string format_figure(double value, FigureUnit unit) {
  const auto whole = static_cast<uint64_t>(to_duration(value).count());
  const std::string number = value < 100 ? fmt::format("{:.1f}", value) : format_count(whole);
  switch (unit) {
    case FigureUnit::percent:
      return number + "%";
    case FigureUnit::nanoseconds:
      return format_duration(to_duration(value));
    case FigureUnit::bytes_per_second:
      return format_size(whole) + "/s";
    case FigureUnit::per_second:
      return number + "/s";
    case FigureUnit::bytes:
      return format_size(whole);
    default:
      return number;
  }
}

std::string format_factor(const FigureChange& change) {
  if (change.before <= change.after / 1000) return "new";
  if (change.after <= change.before / 1000) return "gone";
  const double factor = change.after / change.before;
  return factor >= 2 ? fmt::format("x{:.1f}", factor) : fmt::format("{:+.0f}%", 100 * (factor - 1));
}

Table change_table(const std::vector<FigureChange>& changes) {
  Table table{.key = "changes",
              .title = "What changed, largest first",
              .columns = {{"subject", "SUBJECT", kKey},
                          {"name", "NAME", kKey},
                          {"before", "", kMeasure},
                          {"after", "", kMeasure},
                          {"unit"},
                          {"error"},
                          {"", "BEFORE"},
                          {"", "AFTER"},
                          {"", "CHANGE"},
                          {"severity"},
                          {"detail", "DETAIL"}},
              .when_empty = "Nothing changed by more than the noise.",
              .is_ranked = true};
  for (const FigureChange& one : changes) {
    table.rows.push_back({to_string(one.subject), one.name, one.before, one.after, to_string(one.unit),
                          one.error, format_figure(one.before, one.unit), format_figure(one.after, one.unit),
                          format_factor(one), to_string(one.severity), text_or_null(one.detail)});
  }
  return table;
}

Table difference_table(const Measurements& before, const Measurements& after) {
  Table table{.key = "differences",
              .title = "Differences in the kernel, settings and limits",
              .columns = {{"name", "NAME", kKey}, {"before", "BEFORE"}, {"after", "AFTER"}}};
  for (const auto& [name, value] : before.settings) {
    const auto other = after.settings.find(name);
    if (other != after.settings.end() && other->second != value)
      table.rows.push_back({name, value, other->second});
  }
  if (!before.of(Subject::counter).lack.empty() || !after.of(Subject::counter).lack.empty()) return table;
  std::map<std::string, std::pair<std::string, std::string>> limits;
  for (const auto& [name, value] : before.limits) limits[name] = {value, "none"};
  for (const auto& [name, value] : after.limits)
    limits.try_emplace(name, "none", "").first->second.second = value;
  for (const auto& [name, values] : limits) {
    if (values.first != values.second) table.rows.push_back({name, values.first, values.second});
  }
  return table;
}

// Merges the nodes that have the same portable names. Returns the new number of each.
std::vector<uint32_t> add_stacks(const FlameTree& tree, bool has_weight, FlameTreeBuilder& builder) {
  std::vector<uint32_t> nodes(tree.size(), FlameTree::kRoot);
  for (uint32_t node = 1; node < tree.size(); ++node) {
    const FlameFrame& frame = tree.frame_of(node);
    const bool has_symbol = !frame.name.starts_with("0x") && !frame.name.starts_with(frame.module + "+0x");
    const std::string name =
        portable_name(NamedFrame{.name = frame.name, .has_symbol = has_symbol, .module = frame.module});
    nodes[node] = builder.child(nodes[tree.parent(node)], builder.frame({name, "", frame.origin}));
  }
  for (uint32_t node = 0; has_weight && node < tree.size(); ++node) builder.add(nodes[node], tree.self(node));
  return nodes;
}

}  // namespace

Report Diff::report() const {
  Table skipped{.key = "not_compared",
                .title = "Not compared",
                .columns = {{"subject", "SUBJECT", kKey}, {"reason", "REASON"}}};
  for (const auto& [subject, reason] : changes.not_compared)
    skipped.rows.push_back({to_string(subject), reason});
  Report report{
      .facts = {{"before", "Before", before.label},
                {"after", "After", after.label},
                {"compared", "Figures", changes.compared}},
      .tables = {change_table(changes.changes), difference_table(before, after), std::move(skipped)}};
  const auto has = [](const Measurements& side, const Warning& warning) {
    return std::ranges::count(side.warnings, warning.text, &Warning::text) > 0;
  };
  for (const Warning& warning : before.warnings)
    report.warnings.push_back({warning.code, (has(after, warning) ? "both: " : "before: ") + warning.text});
  for (const Warning& warning : after.warnings) {
    if (!has(before, warning)) report.warnings.push_back({warning.code, "after: " + warning.text});
  }
  return report;
}

Profile Diff::profile() const {
  const Figures &old = before.of(Subject::function), &fresh = after.of(Subject::function);
  if (!before.profile || !after.profile || !old.lack.empty() || !fresh.lack.empty())
    throw Error(
        "a flame graph needs clock samples in both traces; record them with:\n  kreel-record --preset "
        "profile -a");
  FlameTreeBuilder builder;
  add_stacks(after.profile->tree, true, builder);
  const FlameTree& earlier = before.profile->tree;
  const std::vector<uint32_t> nodes = add_stacks(earlier, false, builder);
  Profile profile{.title = "On-CPU time, after against before",
                  .unit = WeightUnit::samples,
                  .sample_period = after.profile->sample_period,
                  .tree = builder.finish()};
  // How many samples of `after` one of `before` stands for.
  const auto rate = [](const Measurements& side) {
    return sum_of(side.of(Subject::function).base.value_or(BySlice{})) /
           static_cast<double>(side.profile->sample_period.value_or(Duration{1}).count());
  };
  profile.baseline_scale = rate(after) / rate(before);
  profile.baseline.resize(profile.tree.size());
  for (uint32_t node = 0; node < earlier.size(); ++node) profile.baseline[nodes[node]] += earlier.total(node);
  return profile;
}

}  // namespace kreel::analyzer
