#include "analyzer/query/lua/pictures.h"

#include <algorithm>

#include "analyzer/render/flame_svg.h"
#include "analyzer/render/heat_map_svg.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// Takes a number off the front, as tostring or string.format wrote it.
std::optional<Duration> take_microseconds(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const double ns = number * 1000 + 0.5;
  if (error != std::errc{} || !(number >= 0 && ns < static_cast<double>(to_ns(kEndOfTime)))) return {};
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  for (const std::string_view suffix : {"ULL", "LL"}) {
    if (text.starts_with(suffix)) text.remove_prefix(suffix.size());
  }
  text = trim(text);
  return Duration{static_cast<int64_t>(ns)};
}

}  // namespace

std::string draw_chains(std::span<const WeightedChain> chains, Callchains& callchains,
                        const std::string& title, std::span<const Warning> warnings) {
  FlameTreeBuilder builder;
  for (const auto& [chain, weight] : chains) {
    std::vector<std::string_view> lines = split(chain, '\n');
    std::erase(lines, "");
    // For example, a user-mode sample when only kernel frames were requested. It still counts in the total.
    if (lines.empty()) lines.emplace_back("(no frames)");
    uint32_t node = FlameTree::kRoot;
    for (auto line = lines.rbegin(); line != lines.rend(); ++line)
      node = builder.child(node, builder.frame(callchains.frame(*line)));
    builder.add(node, weight);
  }
  return draw_flame_file({.title = title, .tree = builder.finish()}, warnings);
}

TimedLatency parse_timed_latency(std::string_view text) {
  std::string_view rest = trim(text);
  const auto time = take_microseconds(rest);
  const auto latency = take_microseconds(rest);
  if (!time || !latency || !rest.empty()) {
    throw Error("a heat map's entry is \"TIME LATENCY\", both in microseconds and 0 or more, not \"" +
                std::string(text) + "\"");
  }
  return {Time{*time}, *latency};
}

std::string draw_latencies(std::span<const TimedLatency> points, const Replay& replay,
                           const std::string& title, std::span<const TimeRange> gaps) {
  // A time before the trace's start cannot be an e.time, so all times are then taken as relative to it.
  const Time first =
      std::chrono::floor<std::chrono::microseconds>(replay.origin().time_since_epoch()) + Time{};
  const bool is_relative = std::ranges::any_of(points, [&](const auto& point) { return point.time < first; });
  const Duration shift = is_relative ? replay.origin().time_since_epoch() : Duration{};

  HeatMap map(std::max(replay.origin(), replay.selection().range.begin));
  for (const auto& [time, latency] : points)
    map.add(std::min(time + shift, kEndOfTime), static_cast<uint64_t>(latency.count()));
  map.reach(replay.observed_end());
  return draw_heat_map(map, {.title = title, .origin = replay.origin(), .gaps = {gaps.begin(), gaps.end()}});
}

}  // namespace kreel::analyzer
