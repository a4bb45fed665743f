// All that a replay sees of an imported perf.data.
#pragma once

#include <gmock/gmock.h>

#include "analyzer/files/import/import.h"
#include "format/file/read/trace_status.h"
#include "format/model/gap.h"
#include "format/model/trace_info.h"
#include "perf_builder.h"

namespace kreel::test {

using namespace analyzer;

using Names = std::vector<std::string>;

struct Seen {
  std::string name;
  int64_t time = 0;
  Cpu cpu{};
  Tid tid{};
  std::string comm;
  std::map<std::string, uint64_t> fields;
  Names stack;
};

struct Imported {
  // Throws what the import throws. `symbols` is a folder for --symbols.
  explicit Imported(const std::string& bytes, const perf_data::ImportOptions& options = {},
                    const std::string& symbols = "");

  // "TIME NAME" for each sample.
  Names timeline() const;
  // "REASON BEGIN-END cpu N lost N" for each gap but the edges.
  Names holes() const;

  perf_data::ImportResult result;
  TraceInfo info;
  TraceStatus status;
  std::vector<Seen> samples;
  std::vector<Seen> notes;
  std::vector<Gap> gaps;
  TimeRange observed;    // without the edges
  std::string warnings;  // a line for each
};

// What the import says in refusing it; empty if it does not.
std::string refusal_of(const std::string& bytes, const perf_data::ImportOptions& options = {});

}  // namespace kreel::test
