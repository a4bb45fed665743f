#include "analyzer/analyses/profile/profile_tables.h"

#include <algorithm>
#include <map>

namespace kreel::analyzer {
namespace {

struct FunctionWeight {
  uint32_t group = FlameTree::kRoot;
  uint32_t frame = 0;
  uint64_t self = 0;
  uint64_t total = 0;
};

Value amount(const Profile& profile, uint64_t weight) {
  if (profile.unit == WeightUnit::bytes) return ByteCount{weight};
  if (profile.unit != WeightUnit::nanoseconds) return weight;
  return Duration{static_cast<int64_t>(std::min<uint64_t>(weight, INT64_MAX))};
}

// A function that appears several times in one stack counts once towards its total.
void weigh_functions(const FlameTree& tree, uint32_t group, std::vector<FunctionWeight>& all) {
  struct Tally {
    FunctionWeight weight;
    uint32_t depth = 0;  // how often it is on the path
  };
  std::map<uint32_t, Tally> tallies;
  std::vector<std::pair<uint32_t, bool>> visits;  // a node, and whether it is being left
  for (const uint32_t child : tree.children(group)) visits.emplace_back(child, false);
  while (!visits.empty()) {
    const auto [index, is_leaving] = visits.back();
    visits.pop_back();
    const uint32_t frame = tree.frame(index);
    Tally& tally = tallies.try_emplace(frame, Tally{{group, frame}}).first->second;
    if (is_leaving) {
      --tally.depth;
      continue;
    }
    tally.weight.self += tree.self(index);
    if (tally.depth++ == 0) tally.weight.total += tree.total(index);
    visits.emplace_back(index, true);
    for (const uint32_t child : tree.children(index)) visits.emplace_back(child, false);
  }
  for (const auto& [frame, tally] : tallies) all.push_back(tally.weight);
}

// A recursive call is inside another, so only the outermost calls of the function count.
Table neighbour_table(const Profile& profile, std::string_view function, std::string_view module,
                      bool of_callers) {
  const FlameTree& tree = profile.tree;
  std::map<uint32_t, uint64_t> weights;  // by frame
  for (std::vector<uint32_t> open{FlameTree::kRoot}; !open.empty();) {
    const uint32_t node = open.back();
    open.pop_back();
    const auto children = tree.children(node);
    if (node == FlameTree::kRoot || tree.frame_of(node).name != function ||
        tree.frame_of(node).module != module) {
      open.insert(open.end(), children.begin(), children.end());
    } else if (of_callers) {
      weights[tree.frame(tree.parent(node))] += tree.total(node);
    } else {
      for (const uint32_t child : children) weights[tree.frame(child)] += tree.total(child);
    }
  }
  weights.erase(tree.frame(FlameTree::kRoot));
  std::vector<std::pair<uint32_t, uint64_t>> ranked(weights.begin(), weights.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<uint32_t, uint64_t>::second);
  Table table{.key = of_callers ? "callers" : "callees",
              .columns = {{"name", of_callers ? "CALLER" : "CALLEE", kKey},
                          {"total", "TOTAL", kMeasure},
                          {"module", "", kKey}},
              .is_ranked = true};
  for (const auto& [frame, weight] : ranked)
    table.rows.push_back(
        {tree.frames[frame].name, amount(profile, weight), text_or_null(tree.frames[frame].module)});
  return table;
}

}  // namespace

Table caller_table(const Profile& profile, std::string_view function, std::string_view module) {
  return neighbour_table(profile, function, module, true);
}

Table callee_table(const Profile& profile, std::string_view function, std::string_view module) {
  return neighbour_table(profile, function, module, false);
}

std::vector<Fact> profile_facts(const Profile& profile) {
  return {{"profile", "Profile", profile.title},
          {"unit", "", to_string(profile.unit)},
          {"total", "", profile.tree.total()},
          {"total_text", "Total", profile.describe(profile.tree.total())},
          {"sample_period_ns", "", profile.sample_period},
          {"idle_samples", profile.idle_samples > 0 ? "Idle, left out" : "", profile.idle_samples}};
}

Table function_table(const Profile& profile) {
  const FlameTree& tree = profile.tree;
  std::vector<FunctionWeight> all;
  for (const uint32_t group :
       profile.is_grouped ? tree.children(FlameTree::kRoot) : std::span(&FlameTree::kRoot, 1))
    weigh_functions(tree, group, all);
  std::ranges::sort(all, [&](const FunctionWeight& a, const FunctionWeight& b) {
    return std::tie(b.self, b.total, tree.frames[a.frame].name, a.group) <
           std::tie(a.self, a.total, tree.frames[b.frame].name, b.group);
  });

  Table table{.key = "rows",
              .columns = {{"self", "SELF", kMeasure},
                          {"self_percent", "SELF%", kMeasure},
                          {"total", "TOTAL", kMeasure},
                          {"total_percent", "TOTAL%", kMeasure},
                          {"group", "GROUP", kKey},
                          {"module", "MODULE", kKey},
                          {"in_kernel", ""},
                          {"name", "FUNCTION", kKey}},
              .when_empty = "Nothing to show.",
              .is_ranked = true};
  for (const FunctionWeight& one : all) {
    const FlameFrame& frame = tree.frames[one.frame];
    table.rows.push_back({amount(profile, one.self), profile.percent(one.self), amount(profile, one.total),
                          profile.percent(one.total),
                          profile.is_grouped ? Value{tree.frame_of(one.group).name} : Value{},
                          text_or_null(frame.module), frame.origin == FrameOrigin::kernel, frame.name});
  }
  return table;
}

Table merged_function_table(const Profile& profile) {
  const FlameTree& tree = profile.tree;
  std::vector<FunctionWeight> all;
  weigh_functions(tree, FlameTree::kRoot, all);
  std::ranges::stable_sort(all, std::greater{},
                           [](const FunctionWeight& one) { return std::pair(one.self, one.total); });
  Table table{.key = "functions",
              .columns = {{"name", "FUNCTION", kKey},
                          {"self", "SELF", kMeasure},
                          {"total", "TOTAL", kMeasure},
                          {"source", "FILE AND LINE"},
                          {"module", "MODULE", kKey}},
              .is_ranked = true};
  for (const FunctionWeight& one : all) {
    const FlameFrame& frame = tree.frames[one.frame];
    if (frame.origin == FrameOrigin::label && one.self == 0) continue;
    table.rows.push_back({frame.name, amount(profile, one.self), amount(profile, one.total),
                          frame.line != 0 ? Value{frame.file + ":" + std::to_string(frame.line)} : Value{},
                          text_or_null(frame.module)});
  }
  return table;
}

Table group_table(const Profile& profile) {
  const FlameTree& tree = profile.tree;
  Table table{.key = "groups",
              .columns = {{"total", "TOTAL", kMeasure},
                          {"total_percent", "TOTAL%", kMeasure},
                          {"group", "GROUP", kKey}},
              .is_ranked = true};
  if (!profile.is_grouped) return table;
  const auto children = tree.children(FlameTree::kRoot);
  std::vector<uint32_t> groups(children.begin(), children.end());
  std::ranges::stable_sort(groups, std::greater{}, [&](uint32_t group) { return tree.total(group); });
  for (const uint32_t group : groups) {
    const uint64_t total = tree.total(group);
    table.rows.push_back({amount(profile, total), profile.percent(total), tree.frame_of(group).name});
  }
  return table;
}

Table stack_table(const Profile& profile, size_t most_rows) {
  const FlameTree& tree = profile.tree;
  std::vector<uint32_t> ends;
  for (uint32_t node = 0; node < tree.size(); ++node) {
    if (tree.self(node) > 0) ends.push_back(node);
  }
  std::ranges::stable_sort(ends, std::greater{}, [&](uint32_t node) { return tree.self(node); });
  ends.resize(std::min(ends.size(), most_rows));
  Table table{
      .key = "stacks",
      .columns = {{"weight", "WEIGHT", kMeasure}, {"percent", "%", kMeasure}, {"stack", "STACK", kKey}},
      .when_empty = "Nothing to show.",
      .is_ranked = true};
  for (const uint32_t node : ends) {
    const uint64_t self = tree.self(node);
    table.rows.push_back({amount(profile, self), profile.percent(self), tree.stack_of(node)});
  }
  return table;
}

Table busy_second_table(const Profile& profile) {
  Table table{
      .key = "busy_seconds",
      .title = "Busy seconds",
      .columns = {{"start_ns", "START", kKey}, {"cpu", "CPU", kKey}, {"busy_percent", "BUSY%", kMeasure}},
      .is_ranked = true};
  for (const BusySecond& second : profile.busy_seconds)
    table.rows.push_back({second.start, second.cpu, second.percent});
  return table;
}

}  // namespace kreel::analyzer
