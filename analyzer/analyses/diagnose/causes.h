#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

void sort_worst_first(std::vector<Fault>& faults);

// Takes one Fault for each finding. Groups effects under their causes, merges repeats, and ranks the rest.
std::vector<Fault> rank_by_cause(std::vector<Fault> findings);

}  // namespace kreel::analyzer
