// Finds the standard events that a latency is measured between.
#pragma once

#include "format/model/trace_info.h"

namespace kreel::analyzer {

// The type to pair by: the fullest one of this name, or else one that was filtered. Null if there is none
// with these integer fields.
const EventType* find_stage_type(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers = {});

struct StagePair {
  const EventType* entry;
  const EventType* exit;
  std::string part;  // of the names, where the patterns have their star
};

// The types whose names fit `entry_pattern`, each with its partner of `exit_pattern`.
std::vector<StagePair> find_stage_pairs(const TraceInfo& info, std::string_view entry_pattern,
                                        std::string_view exit_pattern);

}  // namespace kreel::analyzer
