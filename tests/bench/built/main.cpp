#include <fcntl.h>

#include <cstdio>

#include "format/base/error.h"
#include "format/base/file.h"
#include "format/base/options.h"
#include "format/base/program.h"
#include "format/base/units.h"
#include "shape.h"

namespace kreel::built {
namespace {

uint32_t parse_number(std::string_view text) {
  const uint64_t number = parse_count(text);
  if (number == 0 || number > INT32_MAX) throw UsageError("expected a number from 1 to 2^31 - 1");
  return static_cast<uint32_t>(number);
}

int write_trace(std::span<const std::string> arguments) {
  Shape shape;
  std::string kind, path;
  Options options;
  options.argument("schedule|heap", "Scheduler events, or allocations and frees", store(kind));
  options.argument("OUT", "The trace to write", store(path));
  options.value("--events", "N", "Events", store(shape.events, parse_count));
  options.value("--cpus", "N", "CPUs", store(shape.cpus, parse_number));
  options.value("--threads", "N", "Threads", store(shape.threads, parse_number));
  options.value("--stacks", "N", "Distinct stacks of a heap", store(shape.stacks, parse_number));
  options.value("--sched-stacks", "N", "Distinct stacks of a schedule (default: it has none)",
                store(shape.sched_stacks, parse_number));
  options.value("--live", "N", "Objects that a heap holds", store(shape.live, parse_number));
  if (const auto help = options.parse({"built_trace", "Writes a trace for a benchmark"}, arguments))
    return std::fputs(help->c_str(), stdout) < 0;
  if (kind != "schedule" && kind != "heap") throw UsageError("the kinds of trace are schedule and heap");
  if (shape.threads < shape.cpus) throw UsageError("each CPU needs a thread of its own");

  const UniqueFd file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  DescriptorSink sink(file.get(), path);
  (kind == "heap" ? write_heap : write_schedule)(sink, shape);
  return 0;
}

}  // namespace
}  // namespace kreel::built

int main(int argc, char** argv) {
  return kreel::run_program("built_trace", argc, argv, kreel::built::write_trace);
}
