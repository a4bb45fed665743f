#include "analyzer/files/rewrite/trace_copy.h"

#include <unistd.h>

#include <algorithm>

#include "analyzer/files/rewrite/copy_writer.h"
#include "analyzer/render/output_file.h"
#include "format/base/error.h"
#include "format/file/read/symbol_table.h"

namespace kreel::analyzer {
namespace {

// The first stage, which looks up symbols in the source trace.
class Source final : public Rewrite {
 public:
  explicit Source(const Cursor& cursor) : cursor_(cursor) {}

  const Symbol* symbol(const Module& module, uint64_t offset) override {
    return cursor_.symbols().find_including_withdrawn(module.key, offset);
  }

 private:
  const Cursor& cursor_;
};

}  // namespace

CopyResult copy_trace(const TraceReader& source, FrameSink& sink, std::span<Rewrite* const> stages,
                      const CopyOptions& options) {
  CopyPlan plan{.info = source.info()};
  for (Rewrite* stage : stages) stage->start(plan);
  const Time begin = std::max(plan.range.begin, source.status().begin);

  Cursor cursor = source.read({.range = plan.range});
  Source first(cursor);
  CopyWriter writer(sink, std::move(plan.info), begin, stages, options.writer);
  Rewrite* last = &first;
  for (Rewrite* stage : stages) std::exchange(last, stage)->link(*stage);
  last->link(writer);

  first.on_time(begin);
  while (const auto step = cursor.next()) {
    first.on_time(std::min(step->time, plan.range.end));
    if (step->gap != nullptr) first.on_gap(*step->gap);
    for (const Event& event : step->events) first.on_event(event);
    // Reading a pipe may now block on the recorder, so flush for whoever is reading the copy.
    if (!source.is_file() && step->gap == nullptr && step->events.empty()) writer.flush();
    if (options.on_progress && !options.on_progress(step->time)) throw Error("the copy was cancelled");
  }

  const TraceStatus& status = cursor.status();
  const bool ends_early = plan.range.end <= status.end;
  const Time end = std::max(begin, ends_early ? plan.range.end : status.end);
  first.on_time(end);
  writer.finish(end, plan.complete.value_or(status.complete || ends_early));
  return {writer.samples(), writer.bytes(), status};
}

CopyResult save_trace(const TraceReader& source, const std::string& source_path, const std::string& path,
                      std::span<Rewrite* const> stages, const CopyOptions& options) {
  OutputFile file(path, source_path);
  if (::isatty(file.fd()) != 0) throw UsageError(file.name() + " is a terminal; name a file for the trace");
  DescriptorSink sink(file.fd(), file.name());
  CopyResult result = copy_trace(source, sink, stages, options);
  file.commit();
  return result;
}

}  // namespace kreel::analyzer
