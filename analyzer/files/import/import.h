// Turns a perf.data into a trace. docs/guides/perf-data.md says what is kept.
#pragma once

#include "analyzer/files/import/perf_input.h"
#include "analyzer/results/warning.h"
#include "format/file/write/frame_sink.h"

namespace kreel::analyzer::perf_data {

struct ImportOptions {
  std::optional<std::string> kallsyms;  // the text of the recorded kernel's /proc/kallsyms
  // Another recording from the same kernel, which supplies missing tracepoint formats.
  const PerfInput* formats = nullptr;
  int compression_level = 3;
  size_t sort_memory = size_t{256} << 20;
};

struct ImportResult {
  uint64_t samples = 0;
  uint64_t lost = 0;
  bool is_complete = false;
  Warnings warnings;  // the trace has these too
};

// The input is untrusted. The readable part of a damaged file is imported. Throws Error if nothing is
// readable, or if this variant of the format is not supported.
ImportResult import_perf_data(const PerfInput& input, FrameSink& sink, const ImportOptions& options = {});

// The same for bytes in memory.
ImportResult import_perf_data(ByteSpan bytes, FrameSink& sink, const ImportOptions& options = {});

}  // namespace kreel::analyzer::perf_data
