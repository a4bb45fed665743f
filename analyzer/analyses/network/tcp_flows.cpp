#include "analyzer/analyses/network/tcp_flows.h"

#include <fmt/core.h>

#include "analyzer/models/pairing/stage_type.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostFlows = 100'000;
constexpr size_t kMostSockets = 1'000'000;

uint64_t read_or_zero(const Record& record, const Field* field) { return field ? record.integer(*field) : 0; }

Value if_known(bool is_known, Value value) { return is_known ? std::move(value) : Value(); }

}  // namespace

template <typename MakeHandler>
bool TcpFlows::subscribe(std::string_view event, const MakeHandler& make_handler) {
  const EventType* type = find_stage_type(replay_.info(), event);
  const auto fields = type != nullptr ? FlowFields::of(*type) : std::nullopt;
  if (!fields) return false;
  types_.push_back(type);
  const auto on_event = [this, fields = *fields, handler = make_handler(*type)](const Event& seen) {
    if (!replay_.selection().has(seen)) return;
    if (Flow* flow = find_flow(fields.read(seen.record))) handler(*flow, seen.record);
  };
  replay_.on(*type, on_event, Edges::include);
  return true;
}

TcpFlows::TcpFlows(Replay& replay, std::vector<uint16_t> ports) : replay_(replay), ports_(std::move(ports)) {
  has_segments_ = subscribe("tcp:tcp_probe", [this](const EventType& type) {
    // The first kernels with this event lack data_len. Their length field includes the header, so skip it.
    const Field* length = type.find_integer("data_len");
    has_bytes_ = length != nullptr;
    return [this, length, srtt = type.find_integer("srtt"), cookie = type.find_integer("sock_cookie")](
               Flow& flow, const Record& record) {
      ++flow.segments;
      flow.bytes += read_or_zero(record, length);
      count_socket(flow, read_or_zero(record, cookie));
      // 0 until the kernel has a first measurement.
      const std::chrono::microseconds round_trip(static_cast<uint32_t>(read_or_zero(record, srtt)));
      if (round_trip.count() > 0) flow.round_trips.add(flow.last_round_trip = round_trip);
    };
  });
  has_retransmits_ = subscribe("tcp:tcp_retransmit_skb", [this](const EventType& type) {
    // Older kernels report only the attempts that succeed.
    const Field* error = type.find_integer("err");
    has_failures_ = error != nullptr;
    return [error](Flow& flow, const Record& record) {
      ++(read_or_zero(record, error) == 0 ? flow.retransmits : flow.failed_retransmits);
    };
  });
  has_synacks_ = subscribe("tcp:tcp_retransmit_synack", [](const EventType& /*type*/) {
    return [](Flow& flow, const Record& /*record*/) { ++flow.synack_retransmits; };
  });
}

TcpFlows::Flow* TcpFlows::find_flow(const FlowKey& key) {
  const auto is_at_an_end = [&](uint16_t port) { return port == key.local.port || port == key.remote.port; };
  if (!ports_.empty() && std::ranges::none_of(ports_, is_at_an_end)) return nullptr;
  if (const auto found = positions_.find(key); found != positions_.end()) return &flows_[found->second];
  if (flows_.size() == kMostFlows) {
    ++without_flow_;
    return nullptr;
  }
  positions_[key] = flows_.size();
  return &flows_.emplace_back(Flow{key});
}

void TcpFlows::count_socket(Flow& flow, uint64_t cookie) {
  if (std::exchange(flow.last_cookie, cookie) == cookie) return;
  if (flow.sockets > 1 && sockets_.size() >= kMostSockets) return;
  flow.sockets += sockets_.emplace(static_cast<size_t>(&flow - flows_.data()), cookie).second;
}

std::vector<Value> TcpFlows::cells_of(const Flow& flow) const {
  const Distribution& times = flow.round_trips;
  const auto time = [&](uint64_t ns) {
    return if_known(times.count() > 0, Duration{static_cast<int64_t>(ns)});
  };
  const auto& [local, remote] = flow.key;
  return {local.text(),
          remote.text(),
          local.is_ipv4() ? "ipv4" : "ipv6",
          local.address_text(),
          local.port,
          remote.address_text(),
          remote.port,
          if_known(has_segments_, flow.segments),
          if_known(has_bytes_, ByteCount{flow.bytes}),
          time(times.min()),
          time(times.quantile(0.5)),
          time(times.quantile(0.99)),
          time(times.max()),
          if_known(times.count() > 0, flow.last_round_trip),
          if_known(has_retransmits_, flow.retransmits),
          if_known(has_failures_, flow.failed_retransmits),
          if_known(has_synacks_, flow.synack_retransmits),
          if_known(flow.sockets > 0, flow.sockets)};
}

void TcpFlows::report(Report& report) const {
  std::vector<const Flow*> ranked;
  Flow all;
  for (const Flow& flow : flows_) {
    ranked.push_back(&flow);
    all.retransmits += flow.retransmits;
    all.failed_retransmits += flow.failed_retransmits;
    all.synack_retransmits += flow.synack_retransmits;
    all.sockets = std::max(all.sockets, flow.sockets);
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const Flow* flow) {
    return std::tuple(flow->retransmits + flow->synack_retransmits, flow->bytes, flow->segments);
  });
  // Text output hides the columns for rare events unless one of those events happened.
  Table table{
      .key = "flows",
      .title = "TCP flows, with the kernel's smoothed round-trip time",
      .columns = {{"local", "LOCAL", kKey},
                  {"remote", "REMOTE", kKey},
                  {"family", ""},
                  {"local_address", ""},
                  {"local_port", ""},
                  {"remote_address", ""},
                  {"remote_port", ""},
                  {"segments_in", "SEGMENTS IN", kMeasure},
                  {"bytes_in", "BYTES IN", kMeasure},
                  {"rtt_min_ns", "RTT MIN", kMeasure},
                  {"rtt_p50_ns", "P50", kMeasure},
                  {"rtt_p99_ns", "P99", kMeasure},
                  {"rtt_max_ns", "MAX", kMeasure},
                  {"rtt_last_ns", "", kMeasure},
                  {"retransmits", "RETRANSMITS", kMeasure},
                  {"failed_retransmits", all.failed_retransmits > 0 ? "FAILED" : "", kMeasure},
                  {"synack_retransmits", all.synack_retransmits > 0 ? "SYN-ACKS RESENT" : "", kMeasure},
                  {"sockets", all.sockets > 1 ? "SOCKETS" : "", kMeasure}},
      .when_empty = types_.empty() ? "" : "No TCP flows.",
      .is_ranked = true};
  for (const Flow* flow : ranked) table.rows.push_back(cells_of(*flow));
  report.facts.push_back({"flow_count", "TCP flows", if_known(!types_.empty(), flows_.size())});
  report.facts.push_back({"retransmits", "Retransmits", if_known(has_retransmits_, all.retransmits)});
  report.tables.push_back(std::move(table));
  if (without_flow_ > 0) {
    report.warnings.push_back(
        {WarningCode::left_out,
         fmt::format("only the first {} are counted, which leaves out {}; use --port or -i",
                     format_count(kMostFlows, "flow"), format_count(without_flow_, "event"))});
  }
}

void TcpFlows::next_interval() {
  flows_.clear();
  positions_.clear();
  sockets_.clear();
  without_flow_ = 0;
}

}  // namespace kreel::analyzer
