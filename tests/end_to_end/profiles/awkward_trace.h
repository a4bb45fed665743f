#pragma once

#include "support/trace_builder.h"

namespace kreel::test {

// Markup, separators, a formula, an escape sequence, a newline, nothing, and half a UTF-8 character.
inline const std::vector<std::string> kAwkwardNames{"<b>&\"",   "a;b c", "=1+1",        "\x1b[31mred",
                                                    "x\nSPLIT", "",      "half\xe2\x82"};

// A trace for every analysis, in which a task of each of those names samples, leaks, waits, hangs and calls
// the kernel. The host, functions, marks and counters have such names too. Returns its path.
const std::string& write_awkward_trace(TraceBuilder& trace);

}  // namespace kreel::test
