#pragma once

#include "analyzer/diagnose/diagnosis.h"

namespace kreel {

class Replay;

// A card for each fault, or one that says that there is none; then what was checked.
std::string draw_findings(const Diagnosis& diagnosis, const Replay& replay);

}  // namespace kreel
