#include "analyzer/replay/recording_warnings.h"

#include "analyzer/import/import_warnings.h"
#include "format/bpf/bpf_filter.h"
#include "format/model/scope_children.h"

namespace kreel {

void add_recording_warnings(const TraceInfo& info, std::vector<std::string>& warnings) {
  perf_data::add_import_warnings(info.settings, warnings);
  for (const EventType& type : info.types) {
    if (is_bpf_filtered(type))
      warnings.push_back(type.name +
                         " was filtered by a BPF program, so the trace has only those that it passed");
  }
  if (lacks_earlier_children(info)) {
    warnings.emplace_back(
        "the recorded processes had too many children to list when this trace begins, so results about them "
        "may leave some out; name those with --pid or --comm");
  }
}

}  // namespace kreel
