#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

class Replay;

// A card for each fault, or one that says that there is none; then what was checked.
std::string draw_findings(const Diagnosis& diagnosis, const Replay& replay);

}  // namespace kreel::analyzer
