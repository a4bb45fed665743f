#include "awkward_trace.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;

void declare_types(TraceBuilder& trace) {
  trace.declare("cpu-clock", "", EventSource::software).attributes.set("freq", "100");
  trace.declare("sched:sched_switch",
                "prev_comm:string prev_pid:s32 prev_state next_comm:string next_pid:s32");
  trace.declare("sched:sched_waking", "comm:string pid:s32");
  trace.declare("raw_syscalls:sys_enter", "id:s64");
  trace.declare("raw_syscalls:sys_exit", "id:s64 ret:s64");
  trace.declare("irq:irq_handler_entry", "irq:s32 name:string");
  trace.declare("irq:irq_handler_exit", "irq:s32");
  trace.declare("kmem:kmalloc", "ptr bytes_alloc");
  trace.declare("kmem:kfree", "ptr");
  trace.declare("signal:signal_generate",
                "sig:s32 errno:s32 code:s32 comm:string pid:s32 group:s32 result:s32");
  trace.declare("printk:console", "msg:string");
  for (EventType& type : trace.info.types) type.attributes.set("stack");
}

void add_task(TraceBuilder& trace, int tid, const std::string& name, Duration start) {
  const std::vector<std::string> stack{"in " + name, "do_work", "entry"};
  trace.at(start).task(0, "swapper/0").add("sched:sched_waking", {{"comm", name}, {"pid", tid}});
  trace.at(start + 1ms).add("sched:sched_switch", {{"next_comm", name}, {"next_pid", tid}});
  trace.task(tid, name)
      .add("raw_syscalls:sys_enter")
      .add("irq:irq_handler_entry", {{"irq", tid}, {"name", name}});
  trace.at(start + 2ms).add("irq:irq_handler_exit", {{"irq", tid}}).add("raw_syscalls:sys_exit");
  for (int i = 0; i < tid; ++i) trace.stack(stack).add("cpu-clock");
  trace.stack(stack).add("kmem:kmalloc", {{"ptr", tid << 12}, {"bytes_alloc", 64}});
  trace.add("signal:signal_generate", {{"sig", 15}, {"comm", name}, {"pid", tid}});
  trace.add("kreel:mark", {{"text", name}});
  trace.add("printk:console", {{"msg", "INFO: task " + name + ":" + std::to_string(tid) +
                                           " blocked for more than 1 seconds."}});
  trace.at(start + 3ms)
      .stack(stack)
      .add("sched:sched_switch", {{"prev_comm", name}, {"prev_pid", tid}, {"prev_state", 2}});
}

}  // namespace

const std::string& write_awkward_trace(TraceBuilder& trace) {
  for (const std::string& name : kAwkwardNames) trace.info.host += name;
  trace.info.command_line = kAwkwardNames;
  trace.info.settings.set("counters.interval_ns", "1000000000");
  declare_types(trace);
  int tid = 10;
  for (const std::string& name : kAwkwardNames) {
    add_task(trace, tid, name, (tid - 9) * 10ms);
    ++tid;
  }
  for (int second = 1; second <= 4; ++second) {
    trace.at(second * 1s);
    for (const std::string& name : kAwkwardNames)
      trace.add("kreel:counter", {{"group", "slab"}, {"name", name + ".bytes"}, {"value", second << 24}});
    trace.add("kreel:counter", {{"group", "slab"}, {"name", "#"}, {"value", second}});
  }
  return trace.finish(5s);
}

}  // namespace kreel::test
