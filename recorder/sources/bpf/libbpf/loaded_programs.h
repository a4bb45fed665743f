#pragma once

#include <deque>

#include "recorder/perf/perf_event.h"
#include "recorder/sources/bpf/bpf_options.h"
#include "recorder/sources/bpf/libbpf/bpf_object.h"
#include "recorder/sources/events/event_plan.h"

struct bpf_link;

namespace kreel::recorder {

// The objects of --bpf and --bpf-filter, loaded.
class LoadedPrograms {
 public:
  explicit LoadedPrograms(const BpfRequest& request);

  const std::deque<BpfObject>& objects() const { return objects_; }
  void attach();
  // Marks each event type whose events a program can drop.
  void mark_filtered(std::vector<EventType>& types) const;

 private:
  struct Hook {
    const BpfObject* object;
    bpf_program* program;
    const PlannedEvent* filtered;  // null if the program's section says where it goes
  };

  void add_filters(const std::string& path);
  void attach_filter(const Hook& hook);
  // False if the program's section names no attach point.
  bool attach_by_section(const Hook& hook);
  // Returns whether the event is one that the trace has.
  bool attach_to_event(const Hook& hook, const std::string& event, uint64_t kernel_id);

  std::span<const PlannedEvent> events_;
  Tracefs& tracefs_;
  std::deque<BpfObject> objects_;
  std::vector<Hook> hooks_;
  std::vector<std::unique_ptr<bpf_link, int (*)(bpf_link*)>> links_;
  std::vector<PerfEvent> holders_;
  std::vector<std::pair<TypeId, std::string>> filtered_;  // each type with its program's name
};

}  // namespace kreel::recorder
