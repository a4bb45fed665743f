// Parses and formats numbers in the forms that people type and read. The parsers throw UsageError.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

// "1.5s", "250us", "2m". Only 0 needs no unit.
Duration parse_duration(std::string_view text);
// Like parse_duration, but a bare number means milliseconds, as in perf-prof's --than and -i.
Duration parse_duration_or_ms(std::string_view text);
// "64M", "1.5G", "4096". Units are powers of 1024 and may be spelled "k", "KB" or "KiB".
uint64_t parse_size(std::string_view text);
// A whole number, 0 or more.
uint64_t parse_count(std::string_view text);
// "1" or "0.5%", from 0 to 100.
double parse_percent(std::string_view text);
// "0-3,8", sorted and without repeats.
std::vector<Cpu> parse_cpu_list(std::string_view text);
// "12,34"
std::vector<Pid> parse_pid_list(std::string_view text);

// Three significant digits: "12.3 ms", "4.00 KiB".
std::string format_duration(Duration duration);
std::string format_size(uint64_t bytes);
// "0.42%", "12.5%"
std::string format_percent(double percent);
// "1,234,567"
std::string format_count(uint64_t count);
// "1 event", "2,000 events"
std::string format_count(uint64_t count, std::string_view noun);
// "1.000000250", exact.
std::string format_seconds(Duration duration);
// "0-3,8" from a sorted list.
std::string format_cpu_list(std::span<const Cpu> cpus);

}  // namespace kreel
