// What an analysis found, as typed tables. Text, JSON, CSV, HTML and the GUI are all drawn from this.
#pragma once

#include "analyzer/results/finding.h"
#include "analyzer/results/table.h"
#include "analyzer/results/warning.h"

namespace kreel {
struct WallClock;
}

namespace kreel::analyzer {

// A value about the whole report: a top-level key in JSON, a line at the top in text.
struct Fact {
  std::string key;
  std::string title;  // empty leaves it out of text
  Value value;
};

// A file that the user asked for, such as a heat map. The path "-" takes the report's place on standard
// output.
struct Attachment {
  std::string path;
  std::string content;
};

struct Report {
  std::vector<Fact> facts;
  std::vector<Table> tables;
  Warnings warnings;
  std::vector<Finding> findings;
  std::vector<Attachment> attachments;
  // If set, text output shows this in place of the facts and tables.
  std::string prose;

  // Set by the code that runs the analysis.
  Time origin{};
  const WallClock* clock = nullptr;  // the trace's clock, if text should show clock times
  std::optional<TimeRange> interval;

  // Keeps the first rows of each ranked table.
  void keep_top(size_t rows);
};

}  // namespace kreel::analyzer
