// Traffic and bursts of each network device, and the health of each TCP flow.
#include <fmt/core.h>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/network/device_traffic.h"
#include "analyzer/analyses/network/tcp_flows.h"
#include "analyzer/replay/empty_selection.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr int64_t kNsPerByteAtAGigabit = 8;

std::vector<uint16_t> parse_ports(std::string_view list) {
  std::vector<uint16_t> ports;
  for (const std::string_view word : split(list, ','))
    ports.push_back(to_integer<uint16_t>(trim(word)).value_or(0));
  if (ports.empty() || std::ranges::count(ports, 0) > 0)
    throw UsageError(fmt::format("'{}' is not a list of ports, such as 80,443", list));
  return ports;
}

class Net final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("--device", "GLOB[,GLOB]", "Only these devices", choice_.names.setter());
    options.value("--netns", "COOKIE", "Only the devices of this namespace, as in the column NETNS",
                  store(choice_.netns, parse_count));
    options.value("--port", "PORT[,PORT]", "Only TCP flows with one of these ports at either end",
                  [this](std::string_view text) {
                    for (const uint16_t port : parse_ports(text)) ports_.push_back(port);
                  });
    options.value("--window", "DURATION", "The window that bursts and peaks are measured in (default: 1ms)",
                  store(window_, parse_duration));
    options.value("--burst", "SIZE", "Bytes in one window that make a burst (default: a 1 Gbit/s rate)",
                  store(burst_bytes_, parse_size));
  }

  bool needs_only_selected_time() const override { return true; }

  void start(Replay& replay) override {
    if (window_ <= Duration::zero()) throw UsageError("--window must be longer than 0, such as 1ms");
    if (burst_bytes_ == 0U) throw UsageError("--burst must be more than 0 bytes, such as 64K");
    const auto at_a_gigabit =
        static_cast<uint64_t>(std::max<int64_t>(1, window_.count() / kNsPerByteAtAGigabit));
    devices_.emplace(replay, choice_, BurstRule{window_, burst_bytes_.value_or(at_a_gigabit)});
    flows_.emplace(replay, ports_);
    if (devices_->types().empty() && flows_->types().empty())
      throw MissingEvents(replay, "network events", "--preset net -a");
    counted_from_ = std::max(replay.origin(), replay.selection().range.begin);
  }

  Report report(Replay& replay) override {
    reported_until_ = std::min(replay.observed_end(), replay.selection().range.end);
    Report report;
    devices_->report(elapsed(counted_from_, reported_until_), report);
    flows_->report(report);
    if (std::ranges::all_of(report.tables, [](const Table& table) { return table.rows.empty(); }))
      warn_of_empty_selection(replay, "packet", report.warnings);
    warn_of_what_is_missing(replay, report.warnings);
    return report;
  }

  void next_interval() override {
    devices_->next_interval();
    flows_->next_interval();
    counted_from_ = reported_until_;
  }

 private:
  void warn_of_what_is_missing(const Replay& replay, Warnings& warnings) const {
    std::vector<const EventType*> types = devices_->types();
    types.insert(types.end(), flows_->types().begin(), flows_->types().end());
    std::vector<std::string> absent, partial;
    for (const std::string_view name :
         {"net:net_dev_xmit", "net:netif_receive_skb", "tcp:tcp_probe", "tcp:tcp_retransmit_skb"}) {
      if (std::ranges::count(types, name, &EventType::name) == 0) absent.emplace_back(name);
    }
    for (const EventType* type : types) {
      warn_of_partial_recording(*type, warnings);
      if (!replay.info().sees_all_tasks(*type) || !replay.info().sees_all_cpus(*type))
        partial.push_back(type->name);
    }
    if (!absent.empty())
      warnings.push_back(
          {WarningCode::missing_events, "the trace lacks " + join(absent, ", ") +
                                            "; '--preset net' records those that the kernel supports"});
    if (!partial.empty())
      warnings.push_back(
          {WarningCode::partial_recording,
           join(partial, ", ") + ": recorded for some tasks or CPUs only; use '--preset net'"});
    if (replay.selection().restricts_tasks()) {
      warnings.push_back(
          {WarningCode::uncertain,
           "--pid, --comm and --cgroup choose by the task that was running, which may not own the "
           "packet; use --port or --device to select traffic"});
    }
  }

  DeviceChoice choice_;
  std::vector<uint16_t> ports_;
  Duration window_ = std::chrono::milliseconds(1);
  std::optional<uint64_t> burst_bytes_;

  std::optional<DeviceTraffic> devices_;
  std::optional<TcpFlows> flows_;
  Time counted_from_{};
  Time reported_until_{};
};

}  // namespace

void add_net_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back(
      {.name = "net",
       .summary = "Packets and bursts of each device; round-trip time and retransmits of each TCP flow",
       .examples = "kreel-record --preset net -a -d 10s\n"
                   "kreel net --device eth0 --window 100us --burst 64K --port 443 trace.kreel",
       .preset = "net",
       .redraws = true,
       .make = [] { return std::make_unique<Net>(); }});
}

}  // namespace kreel::analyzer
