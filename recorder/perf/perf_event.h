// All of the recorder's access to perf events. Opening, filtering, enabling, reading and mapping have two
// back ends, of which a program links one: libperf/, or direct/, which makes the system calls itself.
#pragma once

#include <linux/perf_event.h>

#include <memory>
#include <optional>
#include <string>

#include "format/base/ids.h"

namespace kreel::recorder {

// Whose activity an event watches, on one CPU.
struct PerfPlace {
  Cpu cpu{};                  // none: wherever the thread runs
  Tid thread = Tid::unknown;  // unknown: every task, or those of the cgroup
  int cgroup = -1;            // a descriptor of the cgroup's folder
};

// What an event has counted since it was opened.
struct PerfCount {
  uint64_t value = 0;
  uint64_t enabled_ns = 0;
  uint64_t running_ns = 0;
};

// One event on one CPU for one thread, so that a thread's exit affects no other event. Failures are
// SystemErrors with the kernel's code. Opening, enabling, disabling, reading and closing wait for that CPU.
class PerfEvent {
 public:
  PerfEvent(const perf_event_attr& attr, const PerfPlace& place);

  int descriptor() const;
  // What PERF_SAMPLE_IDENTIFIER gives for this event and for those that inherit from it.
  uint64_t id() const;
  void set_filter(const std::string& filter);
  // On a tracepoint or probe, the program runs at every hit on the machine for as long as this event is open.
  void set_bpf_program(int program_descriptor);
  void write_into(int ring_descriptor);
  void enable();
  void disable();
  // The number of records dropped because the ring buffer was full. Needs PERF_FORMAT_LOST.
  uint64_t lost() const;
  // Needs PERF_FORMAT_TOTAL_TIME_ENABLED and PERF_FORMAT_TOTAL_TIME_RUNNING.
  PerfCount count() const;
  // Whether its thread, and all that inherited the event, have exited.
  bool has_ended() const;
  // Maps a ring buffer of `pages` data pages, a power of two, for as long as the event lives.
  perf_event_mmap_page* map(size_t pages);

 private:
  struct Handle;  // defined by the back end
  struct Close {
    void operator()(Handle* handle) const;
  };
  // The words that the event's read_format asks for. The rest are 0.
  struct Values {
    PerfCount count;
    uint64_t lost = 0;
  };

  // These fail as a system call does: false, or nothing, with errno set.
  bool try_set_filter(const char* filter);
  bool try_switch(bool on);
  std::optional<Values> try_read() const;
  void* try_map(size_t pages);

  std::unique_ptr<Handle, Close> handle_;
};

// The attributes that all events share: disabled at first, stamped by the trace's clock, and with records
// that end in the pid, tid, time and event id.
perf_event_attr base_attr(uint32_t type, uint64_t config);
// An event that counts nothing, and that any user may open on a thread of their own.
perf_event_attr dummy_attr();
// The calling thread, on the CPU where it is.
PerfPlace own_place();
// 0 if the kernel takes the event for the calling thread, else its error code.
int try_event(const perf_event_attr& attr);
// Whether the user may open an event that sees every task, in the kernel too.
bool may_watch_all_tasks();

}  // namespace kreel::recorder
