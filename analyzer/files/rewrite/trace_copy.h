// Copies a trace in one streaming pass, through stages that may filter or change each part. With no stage,
// the copy replays exactly as the source does; what was damaged in the source is a gap in the copy.
#pragma once

#include <functional>
#include <span>

#include "analyzer/files/rewrite/rewrite.h"
#include "format/file/read/trace_reader.h"
#include "format/file/write/trace_writer.h"

namespace kreel::analyzer {

struct CopyOptions {
  WriterOptions writer;  // `symbols` is not used: stages give them
  // Called now and then with the time reached. Returning false abandons the copy, with an Error.
  std::function<bool(Time)> on_progress;
};

struct CopyResult {
  uint64_t samples = 0;  // in the copy
  uint64_t bytes = 0;
  TraceStatus source;  // the state of the source, after reading it
};

CopyResult copy_trace(const TraceReader& source, FrameSink& sink, std::span<Rewrite* const> stages = {},
                      const CopyOptions& options = {});

// The same, but into a file that is created atomically and never replaces the source. "-" is standard output.
// `source_path` is the path that the source was opened with.
CopyResult save_trace(const TraceReader& source, const std::string& source_path, const std::string& path,
                      std::span<Rewrite* const> stages = {}, const CopyOptions& options = {});

}  // namespace kreel::analyzer
