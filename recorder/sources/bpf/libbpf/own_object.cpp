#include "recorder/sources/bpf/libbpf/own_object.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "recorder/machine/host.h"
#include "recorder/perf/perf_event.h"

namespace kreel::recorder {

// The compiled long_waits.bpf.c. The build generates this function.
ByteSpan long_waits_object();

OwnPrograms::OwnPrograms(ProgramChoice choice)
    : choice_(choice), object_("the recorder's BPF programs", long_waits_object()) {
  for (bpf_program* one : object_.programs()) {
    const std::string_view name = bpf_program__name(one), section = bpf_program__section_name(one);
    const bool is_for_locks = name == "kreel_contention" || name == "kreel_acquired" || name == "kreel_owner";
    bpf_program__set_autoload(
        one, is_for_locks                     ? choice.locks
             : section.starts_with("raw_tp/") ? choice.allocations
             : section.starts_with("fentry/") ? choice.hidden_frees == HiddenFrees::by_fentry
             : section.starts_with("kprobe/") ? choice.hidden_frees == HiddenFrees::by_arm64_kprobe
                                              : choice.waits);
  }
  for (const auto& [name, is_used] : {std::pair("slots", choice.waits),
                                      {"spare_slots", choice.waits},
                                      {"followed", choice.allocations},
                                      {"site_rates", choice.allocations}}) {
    if (!is_used) bpf_map__set_max_entries(bpf_object__find_map_by_name(object_.get(), name), 1);
  }
  object_.load();
}

PlannedEvent OwnPrograms::plan(EventType type, const char* output, std::vector<FieldPlace> places) const {
  type.whole_machine = true;
  PlannedEvent event{.type = type,
                     .attr = base_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT),
                     .format = EventFormat{.type = type, .places = std::move(places)},
                     .in_recorder = true};
  event.attr.sample_type |= PERF_SAMPLE_RAW;
  event.on_open = [outputs = map(output)](Cpu cpu, int descriptor) {
    if (bpf_map_update_elem(outputs, &cpu, &descriptor, BPF_ANY) != 0)
      throw SystemError("cannot connect the recorder's BPF programs to a ring buffer");
  };
  return event;
}

void OwnPrograms::read(const char* name, void* values) const {
  bpf_map_lookup_elem(map(name), &kOnlyKey, values);
}

void OwnPrograms::write(const char* name, const void* value) const {
  bpf_map_update_elem(map(name), &kOnlyKey, value, BPF_ANY);
}

std::shared_ptr<OwnPrograms> load_own_programs(ProgramChoice choice) {
  if (pid_namespace() != 0)
    throw Error("the recorder is in a pid namespace, whose ids the BPF programs do not see; use the host's");
  if (access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    throw Error("this kernel has no /sys/kernel/btf/vmlinux; it needs CONFIG_DEBUG_INFO_BTF");
  return std::make_shared<OwnPrograms>(choice);
}

}  // namespace kreel::recorder
