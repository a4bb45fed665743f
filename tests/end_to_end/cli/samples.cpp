#include "end_to_end/cli/samples.h"

#include "format/model/count_notes.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

const std::string kOutliers = "--than 1us --detail --hist --top 3 --by task";
const std::string kChain = "-e sched:sched_waking -e 'sched:sched_switch//key=next_pid/' --key pid ";

const std::vector<Sample> kSamples{
    {"counters", "diagnose-faults/chain", ""},
    {"counters", "diagnose-faults/chain", "--samples --top 3"},
    {"counters", "cgroups-v2/trace", ""},
    {"diagnose", "diagnose-faults/chain", ""},
    {"diagnose", "timeline-tour/trace", ""},
    {"diagnose", "folder", ""},
    {"diff", "diff/usual", "'" + source_path("testdata/6.1/diff/quota.kreel") + "'"},
    {"fleet", "lockup-soft/trace", ""},
    {"fleet", "fleet", ""},
    {"flame", "timeline-tour/trace", ""},
    {"info", "leak-loss/trace", ""},
    {"info", "budget-levels/floor", ""},
    {"info", "folder", ""},
    {"info", "share/trace", "--privacy"},
    {"irq-off", "lockup-irq-off/trace", ""},
    {"kmemleak", "leak-exact/trace", ""},
    {"kmemleak", "leak-loss/trace", ""},
    {"kmemleak", "growth-processes/malloc", ""},
    {"memory", "growth-processes/heap-quiet", ""},
    {"kvm-exit", "kvm-exit/trace", "--by cpu"},
    {"kvm-exit", "kvm-exit/trace", kOutliers},
    {"latency block", "latency-block/trace", "--by cpu"},
    {"latency block", "diagnose-faults/disk", kOutliers},
    {"latency irq", "latency-irq/trace", "--by cpu"},
    {"latency irq", "latency-irq/trace", kOutliers},
    {"latency runqueue", "task-state/trace", "--by cpu"},
    {"latency runqueue", "task-state/trace", kOutliers},
    {"latency runqueue", "budget-levels/long-waits", "--than 1us"},
    {"latency syscalls", "latency-syscalls/trace", "--by cpu"},
    {"latency syscalls", "latency-syscalls/trace", kOutliers},
    {"lockup", "lockup-soft/trace", ""},
    {"lockup", "built", ""},
    {"maps", "bpf/trace", ""},
    {"multi-trace", "task-state/trace", kChain + "--by cpu"},
    {"multi-trace", "task-state/trace", kChain + kOutliers},
    {"net", "toolbox/net", "--burst 1"},
    {"num-dist", "task-state/trace", "-e 'sched:sched_switch//num=prev_prio/' --than 1"},
    {"num-dist", "task-state/trace", "-e 'sched:sched_switch//delay=prev_prio/' --unit us --than 1us"},
    {"num-dist", "built", "-e 'demo:return//num=value/' --by cpu --hist"},
    {"num-dist", "built", "-e 'demo:return//delay=value/' --unit ns"},
    {"profile", "timeline-tour/trace", "--by cpu --min-busy 1"},
    {"signal", "toolbox/signal", ""},
    {"split-lock", "built", ""},
    {"sql", "task-state/trace", "'SELECT 1 AS one'"},
    {"stat", "stat-machine/trace", ""},
    {"stat", "built", ""},
    {"task-state", "task-state/trace", ""},
    {"task-state", "budget-levels/floor", ""},
    {"top", "task-state/trace", ""},
    {"why", "diagnose-faults/chain", ""},
    {"why", "diagnose-faults/chain", "--comm waiter"},
    {"trace", "latency-syscalls/trace", ""},
    {"verify", "damaged", ""},
};

// What no recorded trace has: hardware counters, a negative number, and a task that is blocked at the end.
std::string build(TraceBuilder& trace) {
  trace.info.presets = {"lockup"};
  trace.info.settings.set(kCountIntervalSetting, "1000000000");
  trace.declare("r10f4", "sample_period", EventSource::hardware).attributes.set(kSplitLockAttribute);
  trace.declare(make_count_type("r10f4")).attributes.set(kSplitLockAttribute);
  for (const char* event : {"cycles", "instructions"}) trace.declare(make_count_type(event));
  trace.declare("demo:return", "value:s64");
  trace.at(1ms).add("r10f4", {{"sample_period", 7}}).add("demo:return", {{"value", -2}});
  trace.at(1s).add("kreel:task_state", {{"state", 'D'}});
  for (const std::string event : {"r10f4", "cycles", "instructions"})
    trace.add("kreel:count:" + event, {{"count", 7}, {"enabled_ns", 1}, {"running_ns", 1}, {"span_ns", 1}});
  return trace.finish(1s);
}

std::string write_damaged(const std::string& path) {
  std::string bytes = read_file(source_path("testdata/6.1/task-state/trace.kreel"));
  bytes[bytes.size() / 2] ^= 1;
  write_file(path, bytes);
  return path;
}

// Six hosts, of which one is far busier, and two bad files.
std::string write_fleet(const TempDir& folder) {
  for (int host = 0; host < 6; ++host) {
    TraceBuilder trace;
    trace.info.host = "web" + std::to_string(host);
    trace.info.settings.set("counters.interval_ns", "1000000000");
    for (int64_t second = 0; second < 3; ++second) {
      trace.at(second * 1s);
      for (const auto& [name, value] : {std::pair<std::string, int64_t>{"idle_ns", 0},
                                        {"user_ns", host == 0 ? second * 4'000'000'000 : 0},
                                        {"#", second}})
        trace.add("kreel:counter", {{"group", "cpu"}, {"name", name}, {"value", value}});
    }
    write_file(folder / (trace.info.host + ".kreel"), read_file(trace.finish(3s)));
  }
  write_damaged(folder / "damaged.kreel");
  write_file(folder / "empty.kreel", "");
  return folder.path();
}

}  // namespace

std::string Sample::path() const {
  static TraceBuilder builder;
  static const TempDir folder;
  static const std::string built = build(builder), damaged = write_damaged(folder / "damaged.kreel");
  static const TempDir hosts;
  if (trace == "built") return built;
  if (trace == "fleet") return write_fleet(hosts);
  if (trace == "folder") return source_path("testdata/6.1/diff");
  return trace == "damaged" ? damaged : source_path("testdata/6.1/" + trace + ".kreel");
}

std::vector<Sample> samples_of(const std::string& command) {
  std::vector<Sample> samples = kSamples;
  std::erase_if(samples, [&](const Sample& sample) { return "kreel " + sample.command != command; });
  return samples;
}

}  // namespace kreel::test
