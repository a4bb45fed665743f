#pragma once

#include "analyzer/models/time/causes.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Where the time of the selected threads went in `window`. Call TimeModel::refresh first.
Report why_report(const CauseFinder& finder, TimeRange window);

}  // namespace kreel::analyzer
