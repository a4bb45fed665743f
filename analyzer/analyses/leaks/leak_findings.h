// Most memory that has not been freed is still in use. These functions pick out the likely leaks.
#pragma once

#include "analyzer/models/heap/leaks.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// The innermost function of the leak's stack that is not part of the allocator.
std::string leak_site(const Leak& leak);

// Whether a program's stack trace lacks its outer callers.
bool stops_short(const Leak& leak);
inline constexpr std::string_view kShortStacks =
    "stack traces stop short in code without frame pointers; recording with '--call-graph dwarf' completes "
    "them";

bool is_suspect(const Leak& leak, const LeakSummary& summary);

// Returns findings for the first few leaks that are suspects.
std::vector<Finding> leak_findings(const LeakSummary& summary);

}  // namespace kreel::analyzer
