#pragma once

#include "analyzer/analyses/privacy/disguise.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Disguises the host, the command line, the cgroup, and whatever the user typed into selectors, filters and
// settings. Filters still match the disguised events, unless they use globs.
void redact_info(TraceInfo& info, Disguise& disguise, bool strip_symbols);

}  // namespace kreel::analyzer
