#include "analyzer/analyses/incidents/packet_loss.h"

#include <fmt/core.h>

#include <cmath>

#include "analyzer/replay/partial_recording.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// Every busy machine frees packets for these reasons.
bool is_routine_drop(std::string_view reason) {
  return is_one_of(reason, {"NOT_SPECIFIED", "NO_SOCKET", "OTHERHOST", "SOCKET_CLOSE", "QUEUE_PURGE",
                            "TCP_OLD_DATA", "TCP_OLD_ACK", "TCP_OLD_SEQUENCE", "TCP_CLOSE", "TCP_RESET",
                            "TCP_FLAGS", "TCP_OFOMERGE", "UNHANDLED_PROTO", ""});
}

std::string count_of(double amount, std::string_view noun) {
  return format_count(static_cast<uint64_t>(std::round(amount)), noun);
}

}  // namespace

PacketLoss::PacketLoss(Replay& replay) {
  constexpr size_t kMostEntries = 1 << 16;
  const EventType* type = find_unfiltered(replay.info(), "skb:kfree_skb", {"reason"});
  if (type == nullptr) return;
  const Field* reason = type->find_integer("reason");
  reasons_.emplace(*type, "reason");
  replay.on(*type, {reason}, [this, reason](const Event& event) {
    if (drops_.size() == kMostEntries) drops_.erase(drops_.begin());
    ++drops_[{std::chrono::floor<std::chrono::seconds>(event.time), event.record.integer(*reason)}];
  });
}

// Empty if no burst saw a drop.
std::string PacketLoss::reason_in(TimeRange range) const {
  Tally<std::string> reasons;
  for (auto entry = drops_.lower_bound({range.begin - 1s, 0});
       reasons_ && entry != drops_.end() && entry->first.first < range.end + 2s; ++entry) {
    const std::string reason = reasons_->of(entry->first.second);
    if (!is_routine_drop(reason)) reasons.add(reason, static_cast<double>(entry->second));
  }
  return reasons.top();
}

void PacketLoss::find(const Scene& scene, std::vector<Finding>& findings) const {
  constexpr double kFewestPerSecond = 5, kFewest = 25, kLeastShare = 0.02;
  const CounterHistory& counters = scene.counters();
  const auto add = [&](const CounterSeries& series, const std::function<double(TimeRange)>& traffic) {
    const bool is_drops = series.counter.name.ends_with("drops_total");
    const auto is_much = [&](TimeRange step) {
      return CounterHistory::increase(series, step) >=
             std::max(kFewestPerSecond * nanoseconds_in(step) / 1e9, kLeastShare * traffic(step));
    };
    for (const TimeRange range : CounterHistory::stretches(series, scene.window, is_much)) {
      const double count = CounterHistory::increase(series, range);
      if (count < kFewest) continue;
      const std::string reason = reason_in(range);
      const std::string_view own = series.counter.own_name();
      const std::string place =
          series.counter.group == "network" ? fmt::format(" at {}", own.substr(0, own.rfind('.'))) : "";
      const std::string what = is_drops
                                   ? fmt::format("The kernel dropped {}{}", count_of(count, "packet"), place)
                                   : fmt::format("TCP had to retransmit {} of {}", count_of(count, "segment"),
                                                 format_count(static_cast<uint64_t>(count + traffic(range))));
      Finding finding = finding_for(
          scene, range, is_drops ? FindingKind::packet_drops : FindingKind::retransmits,
          fmt::format("{} in {}{}", what, format_duration(length_of(range)),
                      reason.empty() ? ""
                                     : (is_drops ? ", mostly for the reason "
                                                 : ", while the kernel dropped packets for the reason ") +
                                           reason),
          reason == "SOCKET_RCVBUFF" ? "A program reads too slowly. 'ss -ulmp' shows which; enlarge its "
                                       "receive buffer or speed it up."
          : reason.empty()
              ? "Check the network path, and record the flows with 'kreel-record --preset net,drops -a'."
              : "Look up that reason in the kernel's dropreason.h, and check that queue or rule.",
          series.counter.name);
      finding.origin = reason;
      if (reason.empty() && !is_drops)
        finding.evidence.emplace_back("the trace shows no drop on this machine that would explain it");
      findings.push_back(std::move(finding));
    }
  };
  const auto packets = [&](TimeRange range) {
    double sum = 0;
    for (const CounterSeries* series : counters.with_prefix("network."))
      sum +=
          series->counter.name.ends_with(".rx_packets_total") ? CounterHistory::increase(*series, range) : 0;
    return sum / 4;
  };
  if (const CounterSeries* series = counters.find("sockets.retransmits_total"))
    add(*series, [&](TimeRange range) { return counters.increase("sockets.segments_total", range); });
  if (const CounterSeries* series = counters.find("sockets.drops_total")) add(*series, packets);
  for (const CounterSeries* series : counters.with_prefix("network.")) {
    if (series->counter.name.ends_with(".drops_total")) add(*series, packets);
  }
}

// The recorder names the listener in a counter "sockets.PID:PORT.overflows_total".
void find_listen_overflows(const Scene& scene, std::vector<Finding>& findings) {
  constexpr double kFewest = 5;
  constexpr size_t kMostListeners = 128;
  const CounterSeries* all = scene.counters().find("sockets.listen_overflows_total");
  if (all == nullptr) return;
  const auto has_risen = [&](TimeRange step) {
    return CounterHistory::increase(*all, widened(step, 1s)) > 0;
  };
  for (const TimeRange range : CounterHistory::stretches(*all, scene.window, has_risen)) {
    const double count = CounterHistory::increase(*all, range);
    if (count < kFewest) continue;
    // The pid is 0 until the recorder has found the socket's owner.
    Tally<std::pair<int32_t, std::string>> listeners;
    for (const CounterSeries* series : scene.counters().with_prefix("sockets.")) {
      const std::string_view own = series->counter.own_name();
      const std::vector<std::string_view> words = split(own.substr(0, own.find('.')), ':');
      const auto pid = words.size() == 2 ? to_integer<int32_t>(words[0]) : std::nullopt;
      const double at_first =
          widened(range, 1ms).contains(series->first.time) ? static_cast<double>(series->first.value) : 0;
      if (pid)
        listeners.add({*pid, std::string(words[1])}, at_first + CounterHistory::increase(*series, range));
    }
    auto [pid, port] = listeners.top();
    for (const auto& [other, overflows] : listeners.ranked(kMostListeners)) {
      if (pid == 0 && other.second == port) pid = other.first;
    }
    const std::string owner = pid > 0 ? " of " + scene.finder.rivals().describe_process(Pid{pid}) : "";
    Finding finding = finding_for(
        scene, range, FindingKind::listen_overflow,
        fmt::format(
            "{} overflowed, so {} dropped in {}",
            port.empty() ? "A listen queue" : fmt::format("The listen queue{} on port {}", owner, port),
            count_of(count, "attempt") + " to connect were", format_duration(length_of(range))),
        "Find out why the server accepts so slowly, or raise its backlog and net.core.somaxconn.",
        all->counter.name);
    finding.origin = port.empty() ? "" : fmt::format("port {}", port);
    if (!port.empty())
      finding.evidence.emplace_back(
          "the port is inferred: its queue was the longest when the overflows were counted");
    if (pid > 0) finding.tid = finding.blocker = Tid{pid};
    findings.push_back(std::move(finding));
  }
}

}  // namespace kreel::analyzer
