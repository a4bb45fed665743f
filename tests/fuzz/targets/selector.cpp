// Text as a selector, as a filter, as a pattern of cgroups, and as each kind of number and time that a user
// types. A trace holds the first two.
#include "format/recording/selectors/selector.h"

#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/selection.h"
#include "format/base/units.h"
#include "format/recording/selectors/filter.h"
#include "harness/made_event.h"
#include "harness/target.h"

namespace kreel::fuzz {
namespace {

constexpr std::string_view kFormat =
    "name: event\nID: 1\nformat:\n"
    "field:unsigned short common_type; offset:0; size:2; signed:0;\n"
    "field:int common_pid; offset:4; size:4; signed:1;\n"
    "field:char prev_comm[16]; offset:8; size:16; signed:1;\n"
    "field:long prev_state; offset:24; size:8; signed:1;\n"
    "field:const void * ptr; offset:32; size:8; signed:0;\n"
    "field:unsigned long call_site; offset:40; size:8; signed:0;\n"
    "field:const char * text; offset:48; size:8; signed:0;\n"
    "field:__data_loc char[] name; offset:56; size:4; signed:1;\n"
    "field:__data_loc cpumask_t mask; offset:60; size:4; signed:0;\n"
    "field:u8 flags; offset:64; size:1; signed:0;\n"
    "field:u32 args[2]; offset:68; size:8; signed:0;\n"
    "\nprint fmt: \"%s %s %s\", REC->prev_comm, REC->text, __get_str(name)\n";

const EventFormat& format() {
  static const EventFormat parsed = parse_event_format("system", kFormat);
  return parsed;
}

void check_filter(std::string_view text) {
  const std::string for_kernel = filter_for_kernel(text, format().type);
  const Filter filter(text, format().type);
  const MadeEvent made(format(), as_byte_span(text));
  bool agrees = false;
  attempt([&] {
    agrees = Filter(for_kernel, format().type).matches(made.event()) == filter.matches(made.event());
  });
  expect(agrees, "a filter means the same in the form that the kernel gets");
}

void check_event(const EventSelector& event) {
  const std::string text = to_string(event);
  std::vector<EventSelector> again;
  attempt([&] { again = parse_selector(text); });
  expect(again.size() == 1 && again[0].name == event.name && again[0].filter == event.filter &&
             again[0].attributes == event.attributes && to_string(again[0]) == text,
         "a selector parses back to itself");
  if (!event.matches(format().type.name)) unknown_event(event, std::array{format().type.name});
  attempt([&] { check_selector(event, format().type); });
  attempt([&] { check_filter(event.filter); });
}

// Within one file, and within a recording of several.
void check_times(std::string_view text) {
  static const std::vector<std::string> paths{KREEL_TESTDATA "/6.12/diagnose-healthy/idle.kreel",
                                              KREEL_TESTDATA "/6.12/diagnose-healthy/loaded.kreel"};
  static const std::array traces{analyzer::open_trace(paths[0]), analyzer::open_trace(paths)};
  const size_t dots = std::min(text.find(".."), text.size());
  analyzer::SelectionOptions options;
  options.set_times(std::string(text.substr(0, dots)),
                    dots < text.size() ? std::optional<std::string>(text.substr(dots + 2)) : std::nullopt);
  for (TraceReader trace : traces) {
    attempt([&] {
      const TimeRange range = options.apply(trace).range;
      expect(range.begin >= Time{} && range.begin <= range.end && range.end <= TimeRange().end,
             "a range is in order, and within the limits of time");
    });
  }
}

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kreel;
  const std::string_view text = as_text({data, size});
  fuzz::attempt([&] {
    for (const EventSelector& event : parse_selector(text)) fuzz::check_event(event);
  });
  fuzz::attempt([&] { fuzz::check_filter(text); });
  fuzz::attempt([&] { format_duration(parse_duration(text)); });
  fuzz::attempt([&] { format_size(parse_size(text)); });
  fuzz::attempt([&] { format_cpu_list(parse_cpu_list(text)); });
  fuzz::attempt([&] { parse_pid_list(text); });
  fuzz::attempt([&] { parse_percent(text); });
  fuzz::attempt([&] {
    analyzer::CgroupPatterns patterns;
    patterns.add(text);
    patterns.match({"/system.slice/web.service/worker", "nginx", "shop/web-0"});
    patterns.match({text, text, text});
  });
  fuzz::check_times(text);
  return 0;
}
