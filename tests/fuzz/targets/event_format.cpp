// An event's format, as a perf.data holds it, and after a zero byte a raw record. The fields pass through
// libtraceevent, and the print format, which a trace holds too, is compiled and run.
#include <algorithm>

#include "analyzer/replay/event_text/print_format.h"
#include "harness/made_event.h"
#include "harness/memory_trace.h"
#include "harness/target.h"

using namespace kreel;
using namespace kreel::analyzer;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const ByteSpan input(data, size);
  const size_t end = std::min(as_text(input).find('\0'), size);
  fuzz::attempt([&] {
    const EventFormat format = parse_event_format("system", as_text(input.first(end)));
    const PrintFormat printer(format.type);
    for (const ByteSpan raw : {input.subspan(std::min(end + 1, size)), input, ByteSpan{}}) {
      const fuzz::MadeEvent made(format, raw);
      fuzz::digest(made.event());
      std::string line;
      printer.append(line, made.event());
      fuzz::expect_safe_for_a_terminal(line);
      fuzz::expect(line.find('\n') == std::string::npos, "an event is one line");
    }
  });
  return 0;
}
