// The stage of a copy that takes out what identifies a machine, its users and their work, and leaves what
// analyses need. docs/reference/cut-and-redact.md lists both.
#pragma once

#include <memory>

#include "analyzer/files/rewrite/rewrite.h"

namespace kreel::analyzer {

struct RedactOptions {
  bool strip_symbols = false;  // of user code and BPF programs, with their build ids
};

// For one copy, and as its last stage. Each has a secret of its own.
std::unique_ptr<Rewrite> make_redact_stage(RedactOptions options);

}  // namespace kreel::analyzer
