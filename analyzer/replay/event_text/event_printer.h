// Prints events one by one, as lines of text, JSON Lines or CSV.
#pragma once

#include <optional>

#include "analyzer/render/output_format.h"
#include "analyzer/replay/event_text/line_start.h"
#include "analyzer/replay/event_text/print_format.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer {

class EventPrinter {
 public:
  EventPrinter(Replay& replay, OutputFormat format, bool with_stacks);

  // What comes before the first event.
  std::string_view header() const;
  void append(std::string& out, const Event& event);
  // In text a gap is a line of its own. In JSON Lines, where each line is an event, it is among the next
  // event's warnings.
  void append(std::string& out, const Gap& gap);

 private:
  void append_text(std::string& out, const Event& event);
  void append_json(std::string& out, const Event& event);
  void append_csv(std::string& out, const Event& event);
  void append_fields(std::string& out, const Event& event);
  const std::string& stack_text(const Stack* stack);
  std::string render(const CallStack& stack) const;

  Replay& replay_;
  OutputFormat format_;
  bool with_stacks_;
  std::vector<std::optional<PrintFormat>> formats_;  // by TypeId, compiled when first met
  LineStart line_start_;
  Warnings gaps_;
  std::string scratch_;

  std::vector<std::string> rendered_;  // the text of each stack; cleared when large
  StackCache rendered_numbers_;        // each stack's index in `rendered_`, plus 1
  size_t rendered_bytes_ = 0;
  std::string no_stack_;
};

}  // namespace kreel::analyzer
