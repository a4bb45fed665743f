// Says which figures of a report are not exact, because the recorder left out events to stay within its
// budget.
#pragma once

#include "analyzer/results/report.h"

namespace kreel::analyzer {

// Marks the figures that add up events as `of_sums`, and means, percentiles and rates as estimates. A column
// that is marked already stays so. The report gets the fact "accuracy", and a warning that says the same in
// words.
void mark_inexact(Report& report, Accuracy of_sums);

}  // namespace kreel::analyzer
