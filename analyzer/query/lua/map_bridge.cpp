#include "analyzer/query/lua/map_bridge.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/results/overloaded.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// A cell becomes nil, a number or a string. An integer too large for a double becomes {bytes, is_signed}.
void push_cell(lua_State* lua, const BpfCell& cell) {
  constexpr int64_t kExact = int64_t{1} << 53;
  const auto push_wide = [&](PackedInteger integer, bool is_signed) {
    lua_createtable(lua, 2, 0);
    push_values(lua, integer, is_signed);
    lua_rawseti(lua, -3, 2);
    lua_rawseti(lua, -2, 1);
  };
  std::visit(
      Overloaded{[&](std::monostate) { lua_pushnil(lua); },
                 [&](uint64_t n) { n < kExact ? push_value(lua, n) : push_wide(PackedInteger(n), false); },
                 [&](int64_t n) {
                   n > -kExact&& n < kExact ? push_value(lua, n) : push_wide(PackedInteger(n), true);
                 },
                 [&](const auto& other) { push_value(lua, other); }},
      cell);
}

template <typename Items, typename Push>
void push_list(lua_State* lua, const Items& items, Push push) {
  lua_createtable(lua, static_cast<int>(items.size()), 0);
  int index = 0;
  for (const auto& item : items) {
    push(lua, item);
    lua_rawseti(lua, -2, ++index);
  }
}

void push_field(lua_State* lua, const BpfField& field) {
  lua_createtable(lua, 0, 2);
  push_values(lua, field.name, field.length);
  lua_setfield(lua, -3, "length");
  lua_setfield(lua, -2, "name");
}

void push_keys(lua_State* lua, const BpfEntry& entry) { push_list(lua, entry.key, push_cell); }
void push_contents(lua_State* lua, const BpfEntry& entry) { push_list(lua, entry.value, push_cell); }

}  // namespace

MapBridge::MapBridge(LuaState& lua) : lua_(lua) {
  lua.define("want_maps", [this](lua_State* /*state*/) {
    is_wanted_ = true;
    return 0;
  });
  lua.define("read_map", [this](lua_State* state) { return read(state); });
}

// Takes a map's name and the calling "FILE:LINE". Returns four lists: the key's fields, the value's fields,
// the entries' keys and the entries' values. Returns nothing before the map's first reading.
int MapBridge::read(lua_State* lua) {
  if (!why_no_maps_.empty()) throw Error(why_no_maps_);
  const std::string name(text_at(lua, 1));
  named_.try_emplace(name, text_at(lua, 2));
  const std::optional<BpfMap> map = maps_ ? maps_->find(name) : std::nullopt;
  if (!map) return 0;
  if (map->is_cut_short) cut_short_.insert(name);
  push_list(lua, map->layout.key, push_field);
  push_list(lua, map->layout.value, push_field);
  push_list(lua, map->entries, push_keys);
  push_list(lua, map->entries, push_contents);
  return 4;
}

void MapBridge::start(Replay& replay, const std::function<void(Time)>& reach) {
  on_map_reading(replay, [reach](const MapReadings::Reading& reading) { reach(reading.time); });
  if (!maps_.emplace(replay).were_recorded()) {
    const MissingEvents missing(replay, "BPF maps", "--bpf PROG.o");
    if (!named_.empty()) throw Error(named_.begin()->second + ": " + missing.what());
    why_no_maps_ = missing.what();
  }
  on_map_reading(
      replay, [this](const MapReadings::Reading& reading) { lua_.call("map_was_read", reading.note.name); });
  // Read from the start, because a map's contents at --from are those of its last reading before then.
  if (is_wanted_) replay.read_options().range.begin = Time{};
}

void MapBridge::check_names() const {
  const std::vector<std::string> names = maps_->names();
  for (const auto& [name, place] : named_) {
    if (std::ranges::binary_search(names, name)) continue;
    const std::string hint = did_you_mean(name, names);
    throw Error(fmt::format("{}: the trace has no reading of a BPF map '{}'{}", place, name,
                            hint.empty() ? "; 'kreel maps' shows what it has" : hint));
  }
}

Warnings MapBridge::warnings() const {
  Warnings warnings;
  for (const std::string& name : cut_short_)
    warnings.push_back({WarningCode::left_out,
                        "the BPF map '" + name + "' was too large to store whole, so entries are missing"});
  return warnings;
}

}  // namespace kreel::analyzer
