// Finds the standard events that a latency is measured between.
#pragma once

#include "format/model/trace_info.h"

namespace kreel::analyzer {

// The best type of this name to pair by: an unfiltered one if possible (see find_unfiltered). Null if no type
// has these integer fields.
const EventType* find_stage_type(const TraceInfo& info, std::string_view name,
                                 std::initializer_list<std::string_view> integers = {});

struct StagePair {
  const EventType* entry;
  const EventType* exit;
  std::string part;  // the text that the star in the patterns matched
};

// The types that match `entry_pattern`, each with its partner from `exit_pattern`. A pattern has one star.
std::vector<StagePair> find_stage_pairs(const TraceInfo& info, std::string_view entry_pattern,
                                        std::string_view exit_pattern);

}  // namespace kreel::analyzer
