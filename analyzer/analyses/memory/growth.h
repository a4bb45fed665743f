// Memory that keeps growing, and who takes it.
#pragma once

#include "analyzer/analyses/memory/steady_rise.h"
#include "analyzer/results/finding.h"

namespace kreel::analyzer {

enum class Holder : uint8_t {
  slab_cache,
  slab,  // where no single cache shows it
  pages,
  vmalloc,
  percpu,
  kernel_stacks,
  page_tables,
  sockets,
  tmpfs,
  dying_cgroups,
  // These are of one process.
  heap,
  descriptors,
  threads,
};

struct Growth {
  Holder holder{};
  std::string counter;
  SteadyRise rise;
  std::string name;  // of the cache, or of the process: "redis-server (812)"
  Pid pid = Pid::unknown;

  // Whether it also grows with ordinary use, and nothing shows that this is more than that.
  bool is_usual = false;
  Severity severity = Severity::notice;
  std::optional<Duration> time_left;  // until the machine's memory or the process's descriptors run out

  // The code that takes it, if the trace shows that.
  std::string function;
  CallStack stack;
  std::vector<std::string> evidence;

  bool is_of_process() const { return holder >= Holder::heap; }
  bool is_in_bytes() const { return holder < Holder::dying_cgroups || holder == Holder::heap; }
};

// For JSON: "slab-cache".
std::string_view to_string(Holder holder);
// "the slab cache dentry", "the heap of redis-server (812)"
std::string describe(const Growth& growth);
// "1.20 MiB" or "3,000"
std::string format_amount(const Growth& growth, double amount);

}  // namespace kreel::analyzer
