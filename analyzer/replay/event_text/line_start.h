// What a line of text says before an event's fields: "            bash    4711 [002]    1.000000500: name: ".
#pragma once

#include <array>
#include <string>
#include <vector>

#include "analyzer/results/calendar.h"
#include "format/model/event.h"

namespace kreel::analyzer {

// Caches the parts that repeat from line to line, so that they are formatted once.
class LineStart {
 public:
  LineStart(const TimeLabels& times, size_t type_count) : times_(times), type_names_(type_count) {}

  void append(std::string& out, const Event& event);

 private:
  struct Place {
    Tid tid{};
    Cpu cpu{};
    Comm comm;
    std::string text;  // empty until it is used
  };

  const std::string& place_of(const Event& event);
  void append_time(std::string& out, Duration since_origin);

  TimeLabels times_;
  std::array<Place, 509> places_;
  int64_t second_ = -1;
  std::string second_text_;
  std::vector<std::string> type_names_;  // by TypeId
};

}  // namespace kreel::analyzer
