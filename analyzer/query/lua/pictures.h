// Draws the tables that a script gives to sharkcloud.
#pragma once

#include "analyzer/query/lua/callchains.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

struct WeightedChain {
  std::string chain;  // a frame on each line, innermost first
  uint64_t weight = 0;
};

std::string draw_chains(std::span<const WeightedChain> chains, Callchains& callchains,
                        const std::string& title, std::span<const Warning> warnings);

struct TimedLatency {
  Time time{};
  Duration latency{};
};

// Reads "TIME LATENCY", both in microseconds. Throws Error.
TimedLatency parse_timed_latency(std::string_view text);

// `gaps` are shaded.
std::string draw_latencies(std::span<const TimedLatency> points, const Replay& replay,
                           const std::string& title, std::span<const TimeRange> gaps);

}  // namespace kreel::analyzer
