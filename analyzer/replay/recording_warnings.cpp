#include "analyzer/replay/recording_warnings.h"

#include "analyzer/import/import_warnings.h"
#include "analyzer/rewrite/history.h"
#include "format/bpf/bpf_filter.h"
#include "format/model/scope_children.h"
#include "format/model/shortfall_settings.h"

namespace kreel {

void add_recording_warnings(const TraceInfo& info, std::vector<std::string>& warnings) {
  perf_data::add_import_warnings(info.settings, warnings);
  if (info.settings.has(history::kWasUnfinished))
    warnings.emplace_back(
        "the trace was unfinished before it was cut or repaired, so its last events may be missing");
  for (const EventType& type : info.types) {
    if (is_bpf_filtered(type))
      warnings.push_back(type.name +
                         " was filtered by a BPF program, so the trace has only those that it passed");
  }
  for (const shortfall::Kind& kind : shortfall::kAll) {
    if (info.settings.has(kind.setting)) warnings.emplace_back(kind.warning);
  }
  if (lacks_earlier_children(info)) {
    warnings.emplace_back(
        "the recorded processes had too many children to list when this trace begins, so results about them "
        "may leave some out; name those with --pid or --comm");
  }
}

}  // namespace kreel
