#pragma once

#include <bpf/libbpf.h>

#include "recorder/sources/bpf/libbpf/bpf_object.h"
#include "recorder/sources/bpf/own_programs.h"
#include "recorder/sources/events/event_plan.h"

namespace kreel::recorder {

// The loaded object, which the sources that use its programs share.
class OwnPrograms {
 public:
  using Link = std::unique_ptr<bpf_link, int (*)(bpf_link*)>;
  // The key of a map that has one element.
  static constexpr uint32_t kOnlyKey = 0;

  explicit OwnPrograms(ProgramChoice choice);

  const ProgramChoice& choice() const { return choice_; }
  bpf_program* program(const char* name) const {
    return bpf_object__find_program_by_name(object_.get(), name);
  }
  int map(const char* name) const { return bpf_object__find_map_fd_by_name(object_.get(), name); }
  // Null if the kernel refuses; errno says why.
  Link attach(const char* name) const { return {bpf_program__attach(program(name)), bpf_link__destroy}; }
  // The event that a program writes to through the map `output`. It still needs its id and its use.
  PlannedEvent plan(EventType type, const char* output, std::vector<FieldPlace> places) const;

  // The values of a per-CPU map that has one element.
  template <typename Counts>
  std::vector<Counts> by_cpu(const char* name) const {
    std::vector<Counts> values(static_cast<size_t>(libbpf_num_possible_cpus()));
    read(name, values.data());
    return values;
  }
  void write(const char* name, const void* value) const;

 private:
  void read(const char* name, void* values) const;

  const ProgramChoice choice_;
  BpfObject object_;
};

// The place in the raw data of a member at this offset in a record. The record's first 4 bytes are not sent.
constexpr FieldPlace place_of(size_t offset, uint32_t size) {
  return {static_cast<uint32_t>(offset - sizeof(uint32_t)), size};
}

}  // namespace kreel::recorder
