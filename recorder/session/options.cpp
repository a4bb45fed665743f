#include "recorder/session/options.h"

#include <algorithm>
#include <bit>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "recorder/log/messages.h"
#include "recorder/perf/ring.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kExamples = R"(
Examples:
  kreel-record --preset kmemleak -a -d 30s
  kreel-record -e 'syscalls:sys_enter_write/fd==1/' -g -- make
  kreel-record --preset sched -o - | kreel latency runqueue -i 1s -
  kreel-record --list 'sched:*')";

// As in perf: a number of pages, or a size with a unit, rounded up to a power of two.
size_t parse_ring_size(std::string_view text) {
  constexpr uint64_t kMost = uint64_t{1} << 30;
  const auto pages = to_integer<uint64_t>(text);
  const uint64_t bytes = pages ? std::min(*pages, kMost) * page_size() : parse_size(text);
  if (bytes == 0 || bytes > kMost) throw UsageError("a ring buffer takes from 1 page to 1G");
  return std::bit_ceil(std::max(bytes, page_size()));
}

size_t parse_threads(std::string_view text) {
  const uint64_t count = parse_count(text);
  if (count == 0) throw UsageError("it must be at least 1");
  return count;
}

Duration parse_positive_duration(std::string_view text) {
  const Duration duration = parse_duration(text);
  if (duration <= Duration::zero()) throw UsageError("it must be longer than 0");
  return duration;
}

}  // namespace

std::optional<std::string> RecorderOptions::parse(std::span<const std::string> arguments) {
  command_line = {std::string(kRecorderName)};
  command_line.insert(command_line.end(), arguments.begin(), arguments.end());

  Options options;
  options.flag("--list", "List all events, or those that match a GLOB, with their fields", list);
  options.flag("--doctor", "Check what this machine can record, and say how to fix problems", doctor);
  options.flag("-q,--quiet", "Print only warnings and errors", quiet);
  options.group("What to record");
  events.declare(options);
  counters.declare(options);
  options.flag("--titles", "Also store the command lines of processes, which may be private", titles);
  bpf.declare(options);
  presets.declare(options);
  options.group("Target");
  target.declare(options);
  options.group("Output and limits");
  output.declare(options);
  options.value("-d,--duration", "DURATION", "Stop after this long, such as 30s",
                store(duration, parse_positive_duration));
  options.value("--flush", "DURATION", "Write events to the disk within this time (default: 1s)",
                store(flush, parse_positive_duration));
  budget.declare(options);
  options.value("--max-memory", "SIZE", "The memory limit, including the ring buffers (default: 64M)",
                store(max_memory, parse_size));
  options.value("-m,--mmap-pages", "PAGES",
                "Each CPU's ring buffer, in pages or as a size (default: what fits)",
                store(ring_bytes, parse_ring_size));
  options.value("--threads", "N", "Threads that read and compress events (default: one for every 8 CPUs)",
                store(threads, parse_threads));
  options.value("--ready-file", "PATH", "Create this file once recording has begun", store(ready_file));
  options.value("--control", "PATH", "Where to put the socket for 'kreel ctl', or 'none'",
                store(control_path));
  options.group("Flight recorder");
  flight.declare(options);
  options.argument("[COMMAND...]", "After '--': run this, and record it with its children", nullptr);
  options.trailing(command);
  auto text =
      options.parse({std::string(kRecorderName),
                     "Record kernel events into one file, for the whole machine or for a command after '--'",
                     "Presets:\n" + presets.describe() + std::string(kExamples)},
                    arguments);
  if (text) return text;
  const size_t expected = 1 + (list ? command.size() : 0);
  if ((list || doctor) &&
      arguments.size() - static_cast<size_t>(std::ranges::count(arguments, "--")) > expected)
    throw UsageError(std::string(list ? "--list" : "--doctor") +
                     " records nothing, and takes no other option");
  const auto is_filtered = [](const Selection& one) { return !one.bpf_filters.empty(); };
  if (bpf.interval && bpf.objects.empty() && std::ranges::none_of(events.selections, is_filtered))
    throw UsageError("--bpf-interval needs --bpf or --bpf-filter");
  return std::nullopt;
}

}  // namespace kreel::recorder
