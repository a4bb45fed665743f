#pragma once

#include "format/base/options.h"
#include "format/model/trace_info.h"
#include "harness/dice.h"

namespace kreel::fuzz {

// A selector for one of the trace's types, perhaps with a filter and attributes. `info` has a type.
std::string some_selector(const TraceInfo& info, Dice& dice);

// Some of the options that an analysis declared, with values that fit the trace.
std::vector<std::string> some_arguments(const Options& options, const TraceInfo& info, Dice& dice);

}  // namespace kreel::fuzz
