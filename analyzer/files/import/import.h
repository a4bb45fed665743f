// Turns a perf.data into a trace. docs/guides/perf-data.md says what is kept.
#pragma once

#include "analyzer/files/import/perf_input.h"
#include "analyzer/results/warning.h"
#include "format/file/write/frame_sink.h"

namespace kreel::analyzer::perf_data {

struct ImportOptions {
  std::optional<std::string> kallsyms;  // the text of the recorded kernel's /proc/kallsyms
  const PerfInput* formats =
      nullptr;  // another recording of the same kernel, for the formats that are missing
  int compression_level = 3;
  size_t sort_memory = size_t{256} << 20;
};

struct ImportResult {
  uint64_t samples = 0;
  uint64_t lost = 0;
  bool is_complete = false;
  Warnings warnings;  // the trace has these too
};

// The input may be a stranger's. What can be read of a damaged one is imported; if that is nothing, or the
// form is not supported, this throws an Error that says why.
ImportResult import_perf_data(const PerfInput& input, FrameSink& sink, const ImportOptions& options = {});

// The same for bytes in memory.
ImportResult import_perf_data(ByteSpan bytes, FrameSink& sink, const ImportOptions& options = {});

}  // namespace kreel::analyzer::perf_data
