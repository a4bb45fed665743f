// A diagnosis for people to read.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

class Replay;

enum class ProseStyle : uint8_t { terminal, markdown };

// Markdown stands alone, so it also says what the trace is of, and has the trace's warnings.
std::string to_prose(const Diagnosis& diagnosis, const Replay& replay, ProseStyle style);

// The commands of a fault, quoted for a shell. Empty where it has none.
std::string command_for_more(const Fault& fault, const Replay& replay);
std::string command_to_record(const Fault& fault);

}  // namespace kreel::analyzer
