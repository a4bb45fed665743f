// What a fleet needs to know of one trace. It is small, and can be sent to another process.
#pragma once

#include "analyzer/files/fleet/vitals.h"
#include "analyzer/results/finding.h"

namespace kreel::analyzer {

struct DigestFinding {
  FindingKind kind{};
  Severity severity{};
  double weight = 0;
  std::string cause;  // the same on every host: a function, a program or a service. May be empty.
  std::string summary;
  std::string advice;
  std::string time;  // as in RFC 3339; may be empty
};

struct TraceDigest {
  std::string path;
  std::string error;  // if set, the trace could not be read, and the rest is empty
  std::string host;
  std::string kernel;
  std::vector<DigestFinding> findings;
  std::vector<std::string> shortfalls;   // what is wrong with the trace itself
  std::vector<std::string> not_checked;  // the names of checks
  Vitals vitals;
};

// Diagnoses a trace. Whatever goes wrong with it is put in `error`.
TraceDigest digest_trace(const std::string& path, const SelectionOptions& selection,
                         const SymbolOptions& symbols);

std::string encode_digest(const TraceDigest& digest);
// Throws Error unless this version of kreel encoded it, and it is intact.
TraceDigest decode_digest(const std::string& bytes);

}  // namespace kreel::analyzer
