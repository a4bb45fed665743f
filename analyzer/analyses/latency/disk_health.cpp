#include "analyzer/analyses/latency/disk_health.h"

#include <fmt/core.h>

#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

// More than a seek and half a turn of a spinning disk.
constexpr Duration kSlowRequest = 15ms;
// With fewer requests, one pause of the machine could have slowed them all.
constexpr uint64_t kEnoughRequests = 5;
constexpr Duration kStall = 1s;

Duration as_duration(uint64_t ns) { return Duration{static_cast<int64_t>(ns)}; }

}  // namespace

void DiskHealth::add(Time issued, Time completed) {
  const Duration service = elapsed(std::max(issued, last_), completed);
  latencies_.add(elapsed(issued, completed));
  service_times_.add(service);
  first_ = std::min(first_, issued);
  last_ = std::max(last_, completed);
  if (service > longest_service_)
    std::tie(longest_service_, longest_service_end_) = std::pair(service, completed);
}

std::optional<Finding> DiskHealth::finding(const std::string& device) const {
  const Duration median = as_duration(latencies_.quantile(0.5));
  // Requests served in parallel have short service times, so also check whether even the fastest was slow.
  const bool is_slow = latencies_.count() >= kEnoughRequests &&
                       as_duration(std::max(service_times_.quantile(0.5), latencies_.min())) >= kSlowRequest;
  if (!is_slow && longest_service_ < kStall) return std::nullopt;
  const Duration busy = as_duration(service_times_.sum());
  return Finding{
      .kind = FindingKind::slow_disk,
      .weight = std::chrono::duration<double>(is_slow ? busy : longest_service_).count(),
      .summary = is_slow ? fmt::format("Disk {} typically took {} for a read or write", device,
                                       format_duration(median))
                         : fmt::format("Disk {} had work and completed no read or write for {}", device,
                                       format_duration(longest_service_)),
      .start = is_slow ? first_ : longest_service_end_ - longest_service_,
      .end = is_slow ? last_ : longest_service_end_,
      .evidence = {fmt::format("{} took from {} to {} in the device",
                               format_count(latencies_.count(), "request"),
                               format_duration(as_duration(latencies_.min())),
                               format_duration(as_duration(latencies_.max()))),
                   "the disk was busy for " + format_duration(busy)},
      .command = {"latency", "block", "--than", fmt::format("{}ms", (is_slow ? kSlowRequest : kStall) / 1ms)},
      .resource = device};
}

}  // namespace kreel::analyzer
