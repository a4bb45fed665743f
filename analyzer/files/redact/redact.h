// The copy stage that removes whatever identifies a machine, its users and their work, and keeps what
// analyses need. docs/reference/cut-and-redact.md lists both.
#pragma once

#include <memory>

#include "analyzer/files/rewrite/rewrite.h"

namespace kreel::analyzer {

struct RedactOptions {
  bool strip_symbols = false;  // of user code and BPF programs, with their build ids
};

// Use the stage for one copy only, and put it last. Each stage has its own random key.
std::unique_ptr<Rewrite> make_redact_stage(RedactOptions options);

}  // namespace kreel::analyzer
