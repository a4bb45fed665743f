#include "analyzer/query/lua/picture_files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "analyzer/render/flame_svg.h"
#include "analyzer/render/heat_map_svg.h"
#include "analyzer/render/output_file.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// The arguments of native.draw.
constexpr int kKind = 1, kTable = 2, kFileName = 3;

std::string title_of(const ScriptOptions& options) { return std::filesystem::path(options.path).filename(); }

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

struct TimedLatency {
  Time time{};
  Duration latency{};
};

// Reads "TIME LATENCY", both in microseconds.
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

}  // namespace

PictureFiles::PictureFiles(LuaState& lua, const ScriptOptions& options) : options_(options) {
  lua.define("draw", [this](lua_State* state) {
    if (replay_ == nullptr) throw Error("there is nothing to draw yet; do this in shark.on_end or a timer");
    const bool is_flame = text_at(state, kKind) == "flamegraph";
    const std::string svg = is_flame ? draw_flame_graph(state) : draw_heat_map(state);
    return push_values(state, write(text_at(state, kFileName), svg));
  });
}

void PictureFiles::start(const Replay& replay, Callchains& callchains) {
  replay_ = &replay;
  callchains_ = &callchains;
}

void PictureFiles::add_gap(const Gap& gap) {
  // Beyond this many gaps the last one is extended, which shades too much rather than too little.
  constexpr size_t kMostGaps = 4096;
  if (gaps_.empty() || (gap.begin > gaps_.back().end && gaps_.size() < kMostGaps))
    gaps_.push_back({gap.begin, gap.end});
  gaps_.back().end = std::max(gaps_.back().end, gap.end);
}

// Each key is a callchain, with a frame on each line, innermost first. Its value is the weight.
std::string PictureFiles::draw_flame_graph(lua_State* lua) {
  constexpr double kHeaviest = 0x1p62;
  const Warnings warnings = replay_->warnings();
  FlameTreeBuilder builder;
  for_each_entry(lua, kTable, [&] {
    const auto weight = static_cast<uint64_t>(std::llround(std::min(lua_tonumber(lua, -1), kHeaviest)));
    std::vector<std::string_view> lines = split(text_at(lua, -2), '\n');
    std::erase(lines, "");
    // For example, a user-mode sample when only kernel frames were requested. It still counts in the total.
    if (lines.empty()) lines.emplace_back("(no frames)");
    uint32_t node = FlameTree::kRoot;
    for (auto line = lines.rbegin(); line != lines.rend(); ++line)
      node = builder.child(node, builder.frame(callchains_->frame(*line)));
    builder.add(node, weight);
  });
  return draw_flame_file({.title = title_of(options_), .tree = builder.finish()}, warnings);
}

std::string PictureFiles::draw_heat_map(lua_State* lua) const {
  std::vector<TimedLatency> points;
  for_each_entry(lua, kTable, [&] { points.push_back(parse_timed_latency(text_at(lua, -1))); });
  // A time before the trace's start cannot be an e.time, so all times are then taken as relative to it.
  const Time first =
      std::chrono::floor<std::chrono::microseconds>(replay_->origin().time_since_epoch()) + Time{};
  const bool is_relative = std::ranges::any_of(points, [&](const auto& point) { return point.time < first; });
  const Duration shift = is_relative ? replay_->origin().time_since_epoch() : Duration{};

  HeatMap map(std::max(replay_->origin(), replay_->selection().range.begin));
  for (const auto& [time, latency] : points)
    map.add(std::min(time + shift, kEndOfTime), static_cast<uint64_t>(latency.count()));
  map.reach(replay_->observed_end());
  return analyzer::draw_heat_map(map,
                                 {.title = title_of(options_), .origin = replay_->origin(), .gaps = gaps_});
}

std::string PictureFiles::write(std::string_view name, std::string_view svg) const {
  const std::string path = std::filesystem::path(options_.picture_folder) / name;
  refuse_to_replace(path, options_.path, "the script");
  OutputFile file(path, options_.trace_path, 0666);
  file.write(svg);
  file.commit();
  return path;
}

}  // namespace kreel::analyzer
