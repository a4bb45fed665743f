#include "format/base/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

struct Unit {
  std::string_view name;
  uint64_t scale;
};

constexpr uint64_t kSecond = 1'000'000'000;
constexpr std::array<Unit, 9> kTimeUnits{{{"", 1'000'000},
                                          {"ns", 1},
                                          {"us", 1'000},
                                          {"\xc2\xb5s", 1'000},
                                          {"ms", 1'000'000},
                                          {"s", kSecond},
                                          {"m", 60 * kSecond},
                                          {"min", 60 * kSecond},
                                          {"h", 3600 * kSecond}}};
constexpr std::array<Unit, 5> kSizeUnits{
    {{"", 1}, {"k", 1 << 10}, {"m", 1 << 20}, {"g", 1 << 30}, {"t", uint64_t{1} << 40}}};

// "DIGITS[.DIGITS][ ]UNIT" in integer arithmetic, so that "0.3s" is exact.
std::optional<uint64_t> parse_scaled(std::string_view text, std::span<const Unit> units) {
  const size_t number_end = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto unit = std::ranges::find(units, trim(text.substr(number_end)), &Unit::name);
  std::string digits(text.substr(0, number_end));
  size_t decimals = 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    decimals = digits.size() - point;
  }
  const auto mantissa = to_integer<uint64_t>(digits);
  if (unit == units.end() || !mantissa) return std::nullopt;
  __extension__ auto value = static_cast<unsigned __int128>(*mantissa) * unit->scale;
  for (; decimals > 0; --decimals) value /= 10;
  if (value > static_cast<uint64_t>(to_ns(kEndOfTime))) return std::nullopt;
  return static_cast<uint64_t>(value);
}

std::string three_digits(double value, std::string_view unit) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f} {}", value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0, unit);
}

}  // namespace

Duration parse_duration(std::string_view text) {
  const Duration duration = parse_duration_or_ms(text);
  const std::string_view number = trim(text);
  if (duration != Duration::zero() && number.find_first_not_of("0123456789.") == std::string_view::npos) {
    throw UsageError(fmt::format(
        "'{0}' needs a unit: write {0}s for seconds or {0}ms for milliseconds (also ns, us, m and h)",
        number));
  }
  return duration;
}

Duration parse_duration_or_ms(std::string_view text) {
  const auto ns = parse_scaled(trim(text), kTimeUnits);
  if (!ns) {
    throw UsageError(
        fmt::format("'{}' is not a duration; write a number and ns, us, ms, s, m or h, such as 1.5s", text));
  }
  return Duration{static_cast<int64_t>(*ns)};
}

uint64_t parse_size(std::string_view text) {
  std::string lower = to_lower(trim(text));
  if (lower.ends_with('b')) lower.resize(lower.size() - (lower.ends_with("ib") ? 2 : 1));
  const auto bytes = parse_scaled(lower, kSizeUnits);
  if (!bytes)
    throw UsageError(fmt::format("'{}' is not a size; write a number and K, M or G, such as 64M", text));
  return *bytes;
}

double parse_percent(std::string_view text) {
  constexpr uint64_t kParts = 1'000'000;
  constexpr std::array<Unit, 2> kUnits{{{"", kParts}, {"%", kParts}}};
  const auto parts = parse_scaled(trim(text), kUnits);
  if (!parts || *parts > 100 * kParts)
    throw UsageError(fmt::format("'{}' is not a percentage from 0 to 100, such as 2 or 0.5", text));
  return static_cast<double>(*parts) / kParts;
}

std::string format_percent(double percent) {
  return fmt::format("{:.{}f}%", percent, percent < 9.995 ? 2 : 1);
}

uint64_t parse_count(std::string_view text) {
  const auto count = to_integer<uint64_t>(trim(text));
  if (!count) throw UsageError(fmt::format("'{}' is not a whole number", text));
  return *count;
}

std::vector<Cpu> parse_cpu_list(std::string_view text) {
  const auto bad = [&] { return UsageError(fmt::format("'{}' is not a list of CPUs, such as 0-3,8", text)); };
  std::vector<Cpu> cpus;
  for (const std::string_view part : split(trim(text), ',')) {
    const size_t dash = part.find('-');
    const auto first = to_integer<uint32_t>(trim(part.substr(0, dash)));
    const auto last =
        dash == std::string_view::npos ? first : to_integer<uint32_t>(trim(part.substr(dash + 1)));
    if (!first || !last || *first > *last || *last >= limits::kCpus) throw bad();
    for (uint32_t cpu = *first; cpu <= *last; ++cpu) cpus.push_back(Cpu{cpu});
  }
  if (cpus.empty()) throw bad();
  std::ranges::sort(cpus);
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

std::vector<Pid> parse_pid_list(std::string_view text) {
  const auto bad = [&] {
    return UsageError(fmt::format("'{}' is not a list of ids, such as 1200,1201", text));
  };
  std::vector<Pid> pids;
  for (const std::string_view part : split(trim(text), ',')) {
    const auto pid = to_integer<int32_t>(trim(part));
    if (!pid || *pid < 0) throw bad();
    pids.push_back(Pid{*pid});
  }
  if (pids.empty()) throw bad();
  return pids;
}

std::string format_duration(Duration duration) {
  const auto ns = static_cast<double>(duration.count());
  if (std::abs(ns) < 1e3) return fmt::format("{} ns", duration.count());
  if (std::abs(ns) < 999.5e3) return three_digits(ns / 1e3, "us");
  if (std::abs(ns) < 999.5e6) return three_digits(ns / 1e6, "ms");
  if (std::abs(ns) < 999.5e9) return three_digits(ns / 1e9, "s");
  if (std::abs(ns) < 7200e9) return three_digits(ns / 60e9, "min");
  return three_digits(ns / 3600e9, "h");
}

std::string format_size(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1024;
  for (const std::string_view unit : {"KiB", "MiB", "GiB"}) {
    if (value < 1023.5) return three_digits(value, unit);
    value /= 1024;
  }
  return three_digits(value, "TiB");
}

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string format_count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_seconds(Duration duration) {
  const auto ns = static_cast<uint64_t>(duration.count());
  const uint64_t size = duration.count() < 0 ? 0 - ns : ns;
  return fmt::format("{}{}.{:09}", duration.count() < 0 ? "-" : "", size / kSecond, size % kSecond);
}

std::string format_cpu_list(std::span<const Cpu> cpus) {
  std::vector<std::string> parts;
  for (size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && raw(cpus[last + 1]) == raw(cpus[last]) + 1) ++last;
    parts.push_back(first == last ? std::to_string(raw(cpus[first]))
                                  : fmt::format("{}-{}", raw(cpus[first]), raw(cpus[last])));
  }
  return join(parts, ",");
}

}  // namespace kreel
