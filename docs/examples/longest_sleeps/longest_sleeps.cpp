// An analysis of your own: for each name of a task, its longest uninterruptible sleep and where it slept.
// Record with: kreel-record --preset sched -a
#include <kreel/replay.h>

#include <iostream>
#include <map>

namespace {

namespace kr = kreel::v1;

struct Sleep {
  kr::Nanoseconds start{};
  kr::Nanoseconds length{};
  std::string comm;
  kr::StackId stack{};
};

class LongestSleeps {
 public:
  LongestSleeps(const kr::Trace& trace, kr::Replay& replay) {
    const kr::EventType switches = trace.type("sched:sched_switch");
    const kr::EventType wakeups = trace.type("sched:sched_waking");
    if (!trace.sees_all(wakeups)) throw kr::Error("the trace has only some tasks' wakeups");

    const auto on_switch = [this, tid = switches.field("prev_pid"),
                            state = switches.field("prev_state")](const kr::Event& event) {
      constexpr uint64_t kUninterruptible = 2;
      asleep_.erase(event.integer(tid));
      if (event.integer(state) == kUninterruptible && event.time() > sure_from_)
        asleep_[event.integer(tid)] = {event.time(), {}, std::string(event.comm()), event.stack()};
    };
    const auto on_wakeup = [this, tid = wakeups.field("pid")](const kr::Event& event) {
      wake(event.integer(tid), event.time());
    };
    replay.on(switches, on_switch, kr::Edges::leave_out);
    replay.on(wakeups, on_wakeup, kr::Edges::leave_out);
    // A wakeup may be missing in a gap, and the sleep would then look longer than it was.
    replay.on_gap([this, switches, wakeups](const kr::Gap& gap) {
      if (!gap.affects(switches) && !gap.affects(wakeups)) return;
      asleep_.clear();
      sure_from_ = std::max(sure_from_, gap.end());
    });
  }

  void print(kr::Replay& replay) const {
    for (const auto& [comm, sleep] : longest_) {
      std::cout << kr::printable(comm) << ' ' << sleep.length.count() << " ns\n";
      for (const kr::Frame& frame : replay.frames(sleep.stack))
        std::cout << "    " << kr::printable(frame.function) << '\n';
    }
  }

 private:
  void wake(uint64_t tid, kr::Nanoseconds time) {
    auto node = asleep_.extract(tid);
    if (!node) return;
    Sleep& sleep = node.mapped();
    sleep.length = time - sleep.start;
    if (Sleep& longest = longest_[sleep.comm]; sleep.length > longest.length) longest = sleep;
  }

  std::map<uint64_t, Sleep> asleep_;
  std::map<std::string, Sleep> longest_;
  kr::Nanoseconds sure_from_{-1};
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw kr::Error("usage: longest_sleeps TRACE");
  const kr::Trace trace(argv[1]);
  kr::Replay replay(trace);
  LongestSleeps sleeps(trace, replay);
  replay.run();
  sleeps.print(replay);
  for (const std::string& warning : replay.warnings())
    std::cerr << "warning: " << kr::printable(warning) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
