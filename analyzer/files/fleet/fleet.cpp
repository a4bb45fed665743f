#include "analyzer/files/fleet/fleet.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Sums of real numbers depend on their order in the last digits.
double rounded(double value) { return std::round(value * 100) / 100; }

Table group_table(const Fleet& fleet) {
  constexpr size_t kHostsInText = 8;
  Table table{.key = "groups",
              .title = "Causes, the worst first",
              .columns = {{"severity", "SEVERITY"},
                          {"kind", "", kKey},
                          {"cause", "", kKey},
                          {"summary", "CAUSE"},
                          {"hosts", "", kMeasure},
                          {"example"},
                          {"example_path"},
                          {"advice"},
                          {"traces"},
                          {"", "MORE"}},
              .when_empty = "No trace has a finding.",
              .is_ranked = true};
  for (const FleetGroup& group : fleet.groups()) {
    Table traces{.columns = {{"path", "", kKey}, {"host"}, {"kernel"}, {"time"}, {"severity"}}};
    for (const auto& [path, one] : group.traces)
      traces.rows.push_back(
          {path, text_or_null(one.host), one.kernel, text_or_null(one.time), to_string(one.severity)});
    const std::set<std::string> hosts = group.hosts();
    std::vector<std::string> listed(
        hosts.begin(),
        std::next(hosts.begin(), static_cast<ptrdiff_t>(std::min(hosts.size(), kHostsInText))));
    if (listed.size() < hosts.size())
      listed.push_back(fmt::format("and {} more", hosts.size() - listed.size()));
    table.rows.push_back(
        {to_string(group.severity), to_string(group.worst.kind), text_or_null(group.worst.cause),
         fleet.summary_of(group), hosts.size(), group.worst.summary, group.worst_path,
         text_or_null(group.worst.advice), std::move(traces),
         Table{.columns = {{"", " "}, {"", " "}},
               .rows = {{"Hosts", listed}, {"Worst", group.worst.summary}, {"In", group.worst_path}}}});
  }
  return table;
}

}  // namespace

std::set<std::string> FleetGroup::hosts() const {
  std::set<std::string> names;
  for (const auto& [path, member] : traces) names.insert(member.host.empty() ? path : member.host);
  return names;
}

void Fleet::add(const TraceDigest& digest) {
  if (!digest.error.empty()) {
    unreadable_[digest.path] = digest.error;
    return;
  }
  ++readable_;
  Host& host = hosts_[digest.host.empty() ? digest.path : digest.host];
  host.kernels.insert(digest.kernel);
  for (size_t i = 0; i < host.vitals.size(); ++i) {
    host.vitals[i].amount += digest.vitals[i].amount;
    host.vitals[i].base += digest.vitals[i].base;
  }
  if (!digest.shortfalls.empty()) incomplete_[digest.path] = digest.shortfalls;
  for (const std::string& check : digest.not_checked) ++not_checked_[check];
  for (const DigestFinding& finding : digest.findings) {
    if (finding.severity >= least_) add_finding(digest, finding);
  }
}

void Fleet::add_finding(const TraceDigest& digest, const DigestFinding& finding) {
  FleetGroup& group = groups_[{finding.kind, finding.cause}];
  if (group.traces.empty() || std::tie(finding.severity, finding.weight, group.worst_path) >
                                  std::tie(group.severity, group.worst.weight, digest.path)) {
    group.severity = finding.severity;
    group.worst = finding;
    group.worst_path = digest.path;
  }
  // A trace's findings come worst first.
  group.traces.try_emplace(digest.path,
                           FleetGroup::Member{digest.host, digest.kernel, finding.time, finding.severity});
}

std::vector<FleetGroup> Fleet::groups() const {
  std::vector<FleetGroup> all;
  for (const auto& [key, group] : groups_) all.push_back(group);
  std::ranges::stable_sort(all, std::greater{}, [](const FleetGroup& group) {
    return std::pair(group.severity, group.traces.size());
  });
  return all;
}

std::string Fleet::summary_of(const FleetGroup& group) const {
  const size_t hosts = group.hosts().size();
  const std::string text = fmt::format("{}{} on {}", to_string(group.worst.kind),
                                       group.worst.cause.empty() ? "" : " (" + group.worst.cause + ")",
                                       format_count(hosts, "host"));
  const std::string& kernel = group.traces.begin()->second.kernel;
  const auto with_it = static_cast<size_t>(std::ranges::count_if(
      hosts_, [&](const auto& entry) { return entry.second.kernels.contains(kernel); }));
  const bool is_shared =
      std::ranges::all_of(group.traces, [&](const auto& entry) { return entry.second.kernel == kernel; });
  // A kernel that every host has explains nothing.
  if (hosts < 2 || !is_shared || with_it == hosts_.size()) return text;
  return fmt::format("{}, all with Linux {}, which {} of {} hosts have", text, kernel, format_count(with_it),
                     format_count(hosts_.size()));
}

// A host stands out if it has twice the median, and lies far outside the spread of the others.
std::vector<FleetOutlier> Fleet::outliers() const {
  constexpr size_t kFewestHosts = 5;
  constexpr double kSpreads = 9;  // six standard deviations of a normal distribution
  std::vector<FleetOutlier> found;
  for (size_t i = 0; i < kVitalKinds.size(); ++i) {
    std::vector<FleetOutlier> all;
    std::vector<double> values;
    for (const auto& [name, host] : hosts_) {
      const auto [amount, base] = host.vitals[i];
      if (base > 0) all.push_back({name, &kVitalKinds[i], values.emplace_back(rounded(amount / base))});
    }
    if (all.size() < kFewestHosts) continue;
    const double usual = median_of(values);
    for (double& value : values) value = std::abs(value - usual);
    const double margin = std::max({usual, kVitalKinds[i].least, kSpreads * median_of(values)});
    for (FleetOutlier& one : all) {
      one.usual = usual;
      if (one.value >= usual + margin) found.push_back(one);
    }
  }
  std::ranges::stable_sort(found, std::greater{},
                           [](const FleetOutlier& one) { return (one.value - one.usual) / one.kind->least; });
  return found;
}

Report Fleet::report() const {
  Table odd{.key = "outliers",
            .title = "Hosts that stand out",
            .columns = {{"host", "HOST", kKey},
                        {"name", "IN", kKey},
                        {"value", "VALUE", kMeasure},
                        {"usual", "USUAL", kMeasure},
                        {"unit", "UNIT"}},
            .is_ranked = true};
  for (const FleetOutlier& one : outliers())
    odd.rows.push_back({one.host, one.kind->name, one.value, one.usual, one.kind->unit});
  Table unreadable{.key = "unreadable",
                   .title = "Unreadable files",
                   .columns = {{"path", "", kKey}, {"error", "ERROR"}},
                   .is_ranked = true};
  for (const auto& [path, error] : unreadable_) unreadable.rows.push_back({path, error});
  Table incomplete{.key = "incomplete",
                   .title = "Traces that may have missed something",
                   .columns = {{"path", "FILE", kKey}, {"reasons", "REASON"}},
                   .is_ranked = true};
  for (const auto& [path, reasons] : incomplete_) incomplete.rows.push_back({path, reasons});
  Table unchecked{.key = "not_checked",
                  .title = "Checks that could not run on every trace",
                  .columns = {{"name", "CHECK", kKey}, {"traces", "TRACES WITHOUT IT", kMeasure}}};
  for (const auto& [name, traces] : not_checked_) unchecked.rows.push_back({name, traces});
  return {.facts = {{"traces", "Traces", readable_}, {"hosts", "Hosts", hosts_.size()}},
          .tables = {group_table(*this), std::move(odd), std::move(unreadable), std::move(incomplete),
                     std::move(unchecked)}};
}

}  // namespace kreel::analyzer
