#include "analyzer/query/lua/picture_files.h"

#include <cmath>
#include <filesystem>

#include "analyzer/query/lua/pictures.h"
#include "analyzer/render/output_file.h"

namespace kreel::analyzer {
namespace {

// The arguments of native.draw.
constexpr int kKind = 1, kTable = 2, kFileName = 3;

std::string title_of(const ScriptOptions& options) { return std::filesystem::path(options.path).filename(); }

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

std::string PictureFiles::draw_flame_graph(lua_State* lua) {
  constexpr double kHeaviest = 0x1p62;
  std::vector<WeightedChain> chains;
  for_each_entry(lua, kTable, [&] {
    const auto weight = static_cast<uint64_t>(std::llround(std::min(lua_tonumber(lua, -1), kHeaviest)));
    chains.push_back({std::string(text_at(lua, -2)), weight});
  });
  return draw_chains(chains, *callchains_, title_of(options_), replay_->warnings());
}

std::string PictureFiles::draw_heat_map(lua_State* lua) const {
  std::vector<TimedLatency> points;
  for_each_entry(lua, kTable, [&] { points.push_back(parse_timed_latency(text_at(lua, -1))); });
  return draw_latencies(points, *replay_, title_of(options_), gaps_);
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
