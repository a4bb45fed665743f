#include "analyzer/analyses/top/number_field.h"

#include <fmt/core.h>

#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  Duration length;
};
constexpr Unit kUnits[] = {{"ns", 1ns}, {"us", 1us}, {"ms", 1ms}, {"s", 1s}, {"none", 0ns}};
constexpr Unit kEndings[] = {{"ns", 1ns},    {"nsec", 1ns}, {"nsecs", 1ns}, {"us", 1us},   {"usec", 1us},
                             {"usecs", 1us}, {"ms", 1ms},   {"msec", 1ms},  {"msecs", 1ms}};

}  // namespace

Duration parse_time_unit(std::string_view text) {
  const auto* unit = std::ranges::find(kUnits, text, &Unit::name);
  if (unit == std::end(kUnits))
    throw UsageError(fmt::format("'{}' is not one of ns, us, ms, s and none", text));
  return unit->length;
}

Duration time_unit_of(const EventType& type, const Field& field) {
  const std::string_view name = field.name;
  const auto* ending = std::ranges::find(kEndings, name.substr(name.rfind('_') + 1), &Unit::name);
  if (ending != std::end(kEndings)) return ending->length;
  if (name.starts_with("usec_")) return 1us;
  if (type.name.starts_with("sched:sched_stat_") && (name == "delay" || name.ends_with("runtime")))
    return 1ns;
  if (type.name == "tcp:tcp_probe" && name == "srtt") return 1us;
  return 0ns;
}

}  // namespace kreel::analyzer
