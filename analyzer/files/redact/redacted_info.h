#pragma once

#include "analyzer/analyses/privacy/disguise.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Disguises all that a trace's description reveals: the host, the command line, the cgroup, and whatever the
// user typed into selectors, filters and settings. Filters go on matching the disguised events, but for
// globs.
void redact_info(TraceInfo& info, Disguise& disguise, bool strip_symbols);

}  // namespace kreel::analyzer
