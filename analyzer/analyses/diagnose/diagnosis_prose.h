// Formats a diagnosis as text for people to read.
#pragma once

#include "analyzer/analyses/diagnose/diagnosis.h"

namespace kreel::analyzer {

class Replay;

enum class ProseStyle : uint8_t { terminal, markdown };

// Markdown is read away from the terminal, so it also describes the machine and lists the trace's warnings.
std::string to_prose(const Diagnosis& diagnosis, const Replay& replay, ProseStyle style);

// The suggested commands for a fault, quoted for a shell. Each is empty if there is none.
std::string command_for_more(const Fault& fault, const Replay& replay);
std::string command_to_record(const Fault& fault);

}  // namespace kreel::analyzer
