#include "analyzer/analyses/perf_counters/count_ratios.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

struct Rule {
  std::string name;
  std::string numerator;
  std::string denominator;
  double factor = 100;
};

std::vector<Rule> all_rules() {
  // AMD counts the time of an L3 cache fill in units of 16 cycles.
  std::vector<Rule> rules{{"ipc", "instructions", "cycles", 1},
                          {"ghz", "cycles", "task-clock", 1},
                          {"frontend_stall_percent", "stalled-cycles-frontend", "cycles"},
                          {"backend_stall_percent", "stalled-cycles-backend", "cycles"},
                          {"branch_miss_percent", "branch-misses", "branches"},
                          {"cache_miss_percent", "cache-misses", "cache-references"},
                          {"l3_miss_percent", "l3-misses", "l3-references"},
                          {"l3_miss_cycles", "l3-fill-time", "l3-fills", 16}};
  for (const std::string_view cache : {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"}) {
    std::string key = to_lower(cache);
    std::ranges::replace(key, '-', '_');
    for (const std::string_view access : {"load", "store"}) {
      rules.push_back({fmt::format("{}_{}_miss_percent", key, access),
                       fmt::format("{}-{}-misses", cache, access), fmt::format("{}-{}s", cache, access)});
    }
  }
  return rules;
}

// Returns the event's name as the rules spell it, with its modifiers. A raw event code goes by its alias.
std::string known_as(const EventCounts& counts) {
  if (counts.event.starts_with("amd_l3:") || counts.event.starts_with('r')) return counts.label;
  for (const auto& [other, usual] : {std::pair<std::string_view, std::string>{"cpu-cycles", "cycles"},
                                     {"branch-instructions", "branches"},
                                     {"idle-cycles-", "stalled-cycles-"}}) {
    if (counts.event.starts_with(other)) return usual + counts.event.substr(other.size());
  }
  return counts.event;
}

}  // namespace

std::optional<double> CountRatio::of(const Count& upper, const Count& lower) const {
  if (!upper.value || lower.value.value_or(0) == 0) return std::nullopt;
  return factor * static_cast<double>(*upper.value) / static_cast<double>(*lower.value);
}

std::vector<CountRatio> find_ratios(const std::vector<EventCounts>& events) {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < events.size(); ++i) positions.try_emplace(known_as(events[i]), i);
  std::vector<CountRatio> ratios;
  for (const Rule& rule : all_rules()) {
    for (const auto& [name, numerator] : positions) {
      if (name != rule.numerator && !name.starts_with(rule.numerator + ":")) continue;
      const std::string modifiers = name.substr(rule.numerator.size());
      const auto denominator = positions.find(rule.denominator + modifiers);
      if (denominator != positions.end())
        ratios.push_back({rule.name + modifiers, numerator, denominator->second, rule.factor});
    }
  }
  return ratios;
}

}  // namespace kreel::analyzer
