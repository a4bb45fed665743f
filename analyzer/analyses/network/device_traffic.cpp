#include "analyzer/analyses/network/device_traffic.h"

#include <fmt/core.h>

#include "analyzer/models/pairing/stage_type.h"
#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostLanes = 20'000;
constexpr size_t kMostBursts = 1000;
constexpr size_t kLongestDeviceName = 64;

// A busy device is given the packet again later. A congested device has accepted it.
bool was_taken(uint64_t code) {
  constexpr uint64_t kCongested = 2;
  return code == 0 || code == kCongested;
}

Value per_second(uint64_t amount, Duration time, double scale) {
  if (time <= Duration::zero()) return {};
  return static_cast<double>(amount) * scale / std::chrono::duration<double>(time).count();
}

Value megabits(uint64_t bytes, Duration time) { return per_second(bytes, time, 8e-6); }

Value as_id(std::optional<uint64_t> cookie) {
  return cookie ? Value(Identifier{static_cast<int64_t>(*cookie)}) : Value();
}

}  // namespace

struct DeviceTraffic::Fields {
  const Field &name, &length;
  const Field *code, *netns;
  bool sends;
};

DeviceTraffic::DeviceTraffic(Replay& replay, DeviceChoice choice, BurstRule rule)
    : replay_(replay), choice_(std::move(choice)), rule_(rule), bursts_(kMostBursts) {
  subscribe("net:net_dev_xmit", true);
  subscribe("net:netif_receive_skb", false);
  if (choice_.netns && !has_namespaces_)
    throw UsageError(
        "--netns: the recorded kernel does not say which namespace a packet is in; use --device");
  blind_.watch(replay, types_, [this](const Gap& gap) {
    if (!BlindSpots::hides_machine(gap)) return;
    for (Lane& lane : lanes_) end_burst(lane, gap.begin);
  });
}

void DeviceTraffic::subscribe(std::string_view event, bool sends) {
  const EventType* type = find_stage_type(replay_.info(), event, {"len"});
  if (type == nullptr || type->find_text("name") == nullptr) return;
  const Fields fields{*type->find_text("name"), *type->find_integer("len"), type->find_integer("rc"),
                      type->find_integer("net_cookie"), sends};
  has_namespaces_ &= fields.netns != nullptr;
  types_.push_back(type);
  replay_.on(*type, [this, fields](const Event& packet) { add(fields, packet); }, Edges::include);
}

DeviceTraffic::Lane* DeviceTraffic::find_lane(const Fields& fields, const Event& event) {
  const std::string_view name = event.record.text(fields.name).substr(0, kLongestDeviceName);
  std::optional<uint64_t> netns;
  if (fields.netns != nullptr) netns = event.record.integer(*fields.netns);
  const std::tuple key{std::hash<std::string_view>{}(name), netns.value_or(0), fields.sends};
  if (const auto found = positions_.find(key); found != positions_.end()) return &lanes_[found->second];
  if (lanes_.size() == kMostLanes) {
    ++without_lane_;
    return nullptr;
  }
  const bool is_chosen = choice_.names.admits(name) && (!choice_.netns || choice_.netns == netns);
  positions_[key] = lanes_.size();
  return &lanes_.emplace_back(Lane{std::string(name), netns, fields.sends, is_chosen, BurstFinder(rule_)});
}

void DeviceTraffic::add(const Fields& fields, const Event& event) {
  Lane* lane = replay_.selection().has(event) ? find_lane(fields, event) : nullptr;
  if (lane == nullptr || !lane->is_chosen) return;
  Counts& counts = lane->counts;
  if (fields.code != nullptr && !was_taken(event.record.integer(*fields.code))) {
    ++counts.refused;
    return;
  }
  const uint64_t bytes = event.record.integer(fields.length);
  end_burst(*lane, event.time);
  lane->finder.add(event.time, bytes);
  ++counts.packets;
  counts.bytes += bytes;
  counts.peak_bytes = std::max(counts.peak_bytes, lane->finder.window_bytes());
}

void DeviceTraffic::end_burst(Lane& lane, Time now) {
  const std::optional<Burst> burst = lane.finder.take_ended(now);
  if (!burst) return;
  ++lane.ended_bursts;
  offer(bursts_, lane, *burst, false);
}

// Finished bursts are offered when a gap begins, so only the latest gap can hide the start of this one.
void DeviceTraffic::offer(Longest<Listed, uint64_t>& list, const Lane& lane, const Burst& burst,
                          bool ongoing) const {
  const Time seen_from =
      std::max({replay_.observed_begin(), replay_.selection().range.begin, blind_.until()});
  const bool may_be_larger = ongoing || elapsed(seen_from, burst.first) < rule_.window;
  list.offer(burst.bytes, [&] {
    return Listed{static_cast<size_t>(&lane - lanes_.data()), burst, ongoing, may_be_larger};
  });
}

void DeviceTraffic::report(Duration counted, Report& report) {
  const Time now = std::min(replay_.observed_end(), replay_.selection().range.end);
  for (Lane& lane : lanes_) end_burst(lane, now);
  Longest<Listed, uint64_t> list = bursts_;
  for (const Lane& lane : lanes_) {
    if (lane.finder.open()) offer(list, lane, *lane.finder.open(), true);
  }
  report.facts.insert(report.facts.end(), {{"namespaces_told_apart", "", has_namespaces_ && !types_.empty()},
                                           {"burst_window_ns", "", rule_.window},
                                           {"burst_bytes", "", rule_.bytes},
                                           {"burst_count", "", list.offered()}});
  report.tables.insert(report.tables.end(), {device_table(counted), burst_table(list)});
  warn_of_cut_list("largest", kMostBursts, list.offered(), "burst", "raise --burst", report.warnings);
  add_warnings(report.warnings);
}

void DeviceTraffic::add_warnings(Warnings& warnings) const {
  if (without_lane_ > 0)
    warnings.push_back({WarningCode::left_out, "there are too many devices: " +
                                                   format_count(without_lane_, "packet") + " left out"});
  // An empty interval is nothing unusual.
  if (replay_.has_intervals()) return;
  std::vector<std::string> names;
  for (const Lane& lane : lanes_) {
    if (!choice_.netns || choice_.netns == lane.netns) names.push_back(lane.name);
  }
  if (choice_.netns && names.empty()) {
    warnings.push_back(
        {WarningCode::empty_selection,
         "no packet matches --netns; leave it out to see the valid cookies in the column NETNS"});
  } else {
    choice_.names.warn_of_unmatched("device with packets", names, warnings);
  }
}

void DeviceTraffic::next_interval() {
  for (Lane& lane : lanes_) {
    lane.counts = {};
    lane.ended_bursts = 0;
  }
  bursts_.clear();
  without_lane_ = 0;
}

Table DeviceTraffic::device_table(Duration counted) const {
  Table table{.key = "devices",
              .title = has_namespaces_ ? "Devices" : "Devices (one name in several namespaces is one row)",
              .columns = {{"name", "DEVICE", kKey},
                          {"netns", "NETNS", kKey},
                          {"direction", "DIRECTION", kKey},
                          {"packets", "PACKETS", kMeasure},
                          {"bytes", "BYTES", kMeasure},
                          {"packets_per_second", "PACKETS/S", kMeasure},
                          {"mbit_per_second", "MBIT/S", kMeasure},
                          {"peak_bytes", "", kMeasure},
                          {"peak_mbit_per_second", "PEAK MBIT/S", kMeasure},
                          {"bursts", "BURSTS", kMeasure},
                          {"refused", "REFUSED", kMeasure}},
              .when_empty = types_.empty() ? "" : "No packets.",
              .is_ranked = true};
  std::vector<const Lane*> lanes;
  for (const Lane& lane : lanes_) {
    if (lane.counts.packets + lane.counts.refused + lane.ended_bursts > 0) lanes.push_back(&lane);
  }
  std::ranges::stable_sort(lanes, std::greater{}, [](const Lane* lane) { return lane->counts.bytes; });
  for (const Lane* lane : lanes) {
    const Counts& counts = lane->counts;
    table.rows.push_back(
        {lane->name, as_id(lane->netns), lane->sends ? "tx" : "rx", counts.packets, ByteCount{counts.bytes},
         per_second(counts.packets, counted, 1), megabits(counts.bytes, counted), counts.peak_bytes,
         megabits(counts.peak_bytes, rule_.window), lane->ended_bursts + (lane->finder.open() ? 1 : 0),
         lane->sends ? Value(counts.refused) : Value()});
  }
  return table;
}

Table DeviceTraffic::burst_table(const Longest<Listed, uint64_t>& list) const {
  const std::string rule =
      fmt::format("{} or more within {}", format_size(rule_.bytes), format_duration(rule_.window));
  Table table{.key = "bursts",
              .title = "Bursts of " + rule,
              .columns = {{"name", "DEVICE", kKey},
                          {"netns", "NETNS", kKey},
                          {"direction", "DIRECTION", kKey},
                          {"start_ns", "START", kKey},
                          {"duration_ns", "DURATION", kMeasure},
                          {"packets", "PACKETS", kMeasure},
                          {"bytes", "BYTES", kMeasure},
                          {"peak_bytes", "", kMeasure},
                          {"peak_mbit_per_second", "PEAK MBIT/S", kMeasure},
                          {"ongoing", ""},
                          {"lower_bound", "MAY BE LARGER"}},
              .when_empty = types_.empty() ? "" : "No burst of " + rule + " was seen.",
              .is_ranked = true};
  for (const auto& [bytes, listed] : list.sorted()) {
    const Lane& lane = lanes_[listed.lane];
    const Burst& burst = listed.burst;
    table.rows.push_back({lane.name, as_id(lane.netns), lane.sends ? "tx" : "rx", burst.first,
                          burst.last - burst.first, burst.packets, ByteCount{bytes}, burst.peak_bytes,
                          megabits(burst.peak_bytes, rule_.window), listed.ongoing, listed.may_be_larger});
  }
  return table;
}

}  // namespace kreel::analyzer
