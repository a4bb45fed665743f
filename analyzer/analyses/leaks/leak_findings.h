// Most memory without a free is in use. This picks the leaks that somebody should act on.
#pragma once

#include "analyzer/models/heap/leaks.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// The first function of its stack that is not the allocator itself.
std::string leak_site(const Leak& leak);

bool is_suspect(const Leak& leak, const LeakSummary& summary);

// The first few that are.
std::vector<Finding> leak_findings(const LeakSummary& summary);

}  // namespace kreel::analyzer
