#include "imported.h"

#include <fmt/core.h>

#include "analyzer/replay/replay.h"
#include "format/base/error.h"

namespace kreel::test {

using namespace analyzer;

Imported::Imported(const std::string& bytes, const perf_data::ImportOptions& options,
                   const std::string& symbols) {
  UniqueFd file = open_scratch_file();
  DescriptorSink sink(file.get(), "the trace");
  result = perf_data::import_perf_data(as_byte_span(bytes), sink, options);
  const TraceReader trace(std::move(file), "the trace");
  info = trace.info();
  Replay replay(trace, {}, {.folders = {symbols}, .trace_only = symbols.empty()});
  const auto keep = [&](const Event& event) {
    Seen seen{event.type->name, to_ns(event.time), event.cpu, event.task->tid,
              std::string(event.task->comm.view())};
    for (const Field& field : event.type->fields)
      seen.fields[field.name] =
          field.holds_text() ? event.record.text(field).size() : event.record.integer(field);
    for (const NamedFrame& frame : replay.name(event.stack)) seen.stack.push_back(frame.name);
    (event.type->is_sample() ? samples : notes).push_back(std::move(seen));
  };
  for (const EventType& type : trace.info().types) replay.on(type, keep, Edges::include);
  replay.on_gap([&](const Gap& gap) { gaps.push_back(gap); });
  replay.run();
  status = replay.status();
  observed = {replay.observed_begin(), replay.observed_end()};
  for (const Warning& warning : replay.warnings()) warnings += warning.text + "\n";
}

Names Imported::timeline() const {
  Names lines;
  for (const Seen& seen : samples) lines.push_back(fmt::format("{} {}", seen.time, seen.name));
  return lines;
}

Names Imported::holes() const {
  Names lines;
  for (const Gap& gap : gaps) {
    lines.push_back(fmt::format("{} {}-{} cpu {} lost {}", to_string(gap.reason), to_ns(gap.begin),
                                to_ns(gap.end), static_cast<int32_t>(raw(gap.cpu)), gap.lost));
  }
  return lines;
}

std::string refusal_of(const std::string& bytes, const perf_data::ImportOptions& options) try {
  const Imported imported(bytes, options);
  return "";
} catch (const Error& error) {
  return error.what();
}

}  // namespace kreel::test
