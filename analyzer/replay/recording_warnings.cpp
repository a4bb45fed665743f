#include "analyzer/replay/recording_warnings.h"

#include "analyzer/replay/history.h"
#include "analyzer/replay/import_warnings.h"
#include "format/file/read/joined_files.h"
#include "format/model/scope_children.h"
#include "format/model/shortfall_settings.h"
#include "format/recording/selectors/bpf_filter.h"

namespace kreel::analyzer {

Warnings warnings_of_files(const TraceReader& trace) {
  Warnings warnings;
  const JoinedFiles* joined = trace.joined();
  if (joined == nullptr) return warnings;
  for (const std::string& error : joined->unreadable())
    warnings.push_back({WarningCode::damaged, "a file is left out: " + error});
  for (const JoinedFile& file : joined->files()) {
    if (!file.reader.status().complete && &file != &joined->files().back())
      warnings.push_back(
          {WarningCode::unfinished,
           file.reader.name() + " is unfinished: the machine crashed, or the recorder was killed"});
    if (file.is_moved)
      warnings.push_back({WarningCode::uncertain, file.reader.name() +
                                                      " overlaps another boot by its wall clock, so it is "
                                                      "put after that, and clock times may be wrong"});
  }
  return warnings;
}

void add_recording_warnings(const TraceReader& trace, Warnings& warnings) {
  const TraceInfo& info = trace.info();
  std::ranges::move(warnings_of_files(trace), std::back_inserter(warnings));
  perf_data::add_import_warnings(info.settings, warnings);
  if (info.settings.has(history::kWasUnfinished))
    warnings.push_back(
        {WarningCode::unfinished,
         "the trace was unfinished before it was cut or repaired, so its last events may be missing"});
  for (const EventType& type : info.types) {
    if (is_bpf_filtered(type))
      warnings.push_back(
          {WarningCode::partial_recording,
           type.name + " was filtered by a BPF program, so the trace has only the events that passed"});
  }
  for (const shortfall::Kind& kind : shortfall::kAll) {
    if (info.settings.has(kind.setting))
      warnings.push_back({WarningCode::partial_recording, std::string(kind.warning)});
  }
  if (lacks_earlier_children(info)) {
    warnings.push_back({WarningCode::left_out,
                        "the recorded processes had too many children to list at the start of this trace, so "
                        "results may leave some out; select them with --pid or --comm"});
  }
}

}  // namespace kreel::analyzer
