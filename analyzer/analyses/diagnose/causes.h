#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

// Takes one fault for each finding. Puts effects under their causes, joins repeats, and ranks what is left.
std::vector<Fault> rank_by_cause(std::vector<Fault> findings);

}  // namespace kreel::analyzer
