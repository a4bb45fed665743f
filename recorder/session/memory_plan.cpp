#include "recorder/session/memory_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/units.h"
#include "recorder/perf/ring.h"
#include "recorder/sources/drain/sample_lane.h"

namespace kreel::recorder {
namespace {

constexpr size_t kKiB = 1 << 10, kMiB = 1 << 20;
constexpr size_t kDefaultBudget = 64 * kMiB;
constexpr size_t kLargestRing = 8 * kMiB, kLeastDefaultRing = 512 * kKiB, kSmallestRing = 64 * kKiB;
// A side-band record is also held parsed, at up to this many times its size, while a round is sorted.
constexpr size_t kSideBandCopies = 5;

size_t side_band_for(size_t ring_bytes) {
  return std::max(std::clamp(ring_bytes / 16, 32 * kKiB, 512 * kKiB), page_size());
}

// Larger chunks do not fit the CPU's caches, and compress hardly any better.
constexpr size_t kLargestChunk = 2 * kMiB;

// One thread can drain about ten CPUs at their highest event rate.
size_t threads_for(uint64_t free, const MemoryRequest& request) {
  constexpr size_t kCpusPerThread = 8, kBytesPerThread = 16 * kMiB, kMost = 32;
  if (request.threads) return std::min(*request.threads, request.online_cpus + request.offline_cpus);
  return std::clamp<size_t>(std::min<uint64_t>(request.online_cpus / kCpusPerThread, free / kBytesPerThread),
                            1, kMost);
}

// Gives every other part its share, and then picks the largest ring buffers that fit in the rest.
std::optional<MemoryPlan> share_out(uint64_t budget, const MemoryRequest& request, size_t least_ring) {
  const uint64_t free = budget - std::min<uint64_t>(budget, request.fixed);
  const auto share = [&](uint64_t parts, size_t least, size_t most) {
    return std::clamp<uint64_t>(free / parts, least, most);
  };
  MemoryPlan plan{.budget = budget, .process_bytes = share(10, 512 * kKiB, 256 * kMiB)};
  // Extra bytes for the mappings of a large server. They come before ring buffers above kLeastDefaultRing.
  const uint64_t for_large_servers =
      std::min<uint64_t>((free - std::min<uint64_t>(free, 32 * kMiB)) / 4, 6 * kMiB);
  const size_t lanes = plan.writer.lanes = threads_for(free, request);
  plan.writer.chunk_bytes = share(request.keeps_history ? 128 : 32, lanes * 64 * kKiB, lanes * kLargestChunk);
  plan.writer.compression_level = 1;
  plan.writer.dictionary_bytes = share(request.keeps_history ? 24 : 8, 256 * kKiB, 16 * kMiB);
  plan.frame_bytes = request.keeps_history ? free * 2 / 5 : share(12, 256 * kKiB, 64 * kMiB);
  for (size_t ring = kLargestRing; ring >= least_ring; ring /= 2) {
    plan.ring_bytes = request.ring_bytes.value_or(ring);
    plan.side_band_bytes = side_band_for(ring);
    const uint64_t more = request.keeps_mappings && ring > kLeastDefaultRing ? for_large_servers : 0;
    if (plan.total(request) + more > budget) continue;
    plan.process_bytes += more;
    (request.keeps_history ? plan.frame_bytes : plan.process_bytes) += budget - plan.total(request);
    return plan;
  }
  return std::nullopt;
}

MemoryPlan least_plan(uint64_t budget, const MemoryRequest& request, size_t least_ring) {
  for (budget = (budget + kMiB - 1) / kMiB * kMiB;;
       budget += std::max(budget / 64 / kMiB, uint64_t{1}) * kMiB) {
    if (auto plan = share_out(budget, request, least_ring)) return *plan;
  }
}

}  // namespace

size_t MemoryPlan::when_offline(size_t ring_bytes) {
  return std::max(std::min(ring_bytes, kSmallestRing), ring_bytes / 8);
}

uint64_t MemoryPlan::total(const MemoryRequest& request) const {
  const auto for_cpu = [](size_t samples, size_t side_band) {
    return samples + kSideBandCopies * side_band + 2 * page_size();
  };
  return request.fixed + process_bytes + frame_bytes + writer.memory_needed() +
         writer.lanes * sizeof(SampleLane) + request.online_cpus * for_cpu(ring_bytes, side_band_bytes) +
         request.offline_cpus * for_cpu(when_offline(ring_bytes), when_offline(side_band_bytes));
}

std::string MemoryPlan::describe(const MemoryRequest& request) const {
  return fmt::format(
      "memory within {}: ring buffers {} for each of {}, writer {}{}, {} {}, tasks {}, other {}",
      format_size(budget), format_size(ring_bytes), format_count(request.online_cpus, "CPU"),
      format_size(writer.memory_needed()),
      writer.lanes > 1 ? " on " + format_count(writer.lanes, "thread") : "",
      request.keeps_history ? "history" : "queue", format_size(frame_bytes), format_size(process_bytes),
      format_size(request.fixed));
}

MemoryPlan plan_memory(const MemoryRequest& request) {
  if (!request.budget) return least_plan(kDefaultBudget, request, kLeastDefaultRing);
  if (auto plan = share_out(*request.budget, request, kSmallestRing)) return *plan;
  // Extensions take more memory from a larger budget, so an eighth is added to the suggestion.
  const uint64_t least = least_plan(*request.budget, request, kSmallestRing).budget / kMiB;
  throw UsageError(fmt::format("--max-memory {} is too little for {}{}; give at least {}M",
                               format_size(*request.budget), format_count(request.online_cpus, "CPU"),
                               request.ring_bytes ? " with this -m" : "", least + (least + 7) / 8));
}

}  // namespace kreel::recorder
