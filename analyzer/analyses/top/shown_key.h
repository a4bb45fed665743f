// An event's key, with the way to show each of its parts.
#pragma once

#include "analyzer/analyses/privacy/field_role.h"
#include "analyzer/replay/event_key.h"
#include "analyzer/replay/event_text/field_label.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

class ShownKey : public EventKey {
 public:
  // Throws UsageError.
  ShownKey(std::string_view text, const EventType& type);

  // A field's name, or "cpu", "pid", "tid" or "comm".
  std::string name(size_t part) const;
  bool is_text(size_t part) const { return source(part) == Source::comm || source(part) == Source::text; }
  bool has_words(size_t part) const;

  // Slow: for a new row. Pointers are addresses, and network addresses are written as usual.
  Value value(size_t part, const Event& event) const;
  // What the kernel calls a number: a function, a string or a state. Empty if it has no word for it.
  std::string word(size_t part, const Event& event) const;
  // Each part's word or else its value, with spaces between.
  std::string text(const Event& event) const;

 private:
  struct Style {
    FieldRole role = FieldRole::number;
    std::optional<FieldLabel> label;
  };

  std::vector<Style> styles_;  // by part
};

}  // namespace kreel::analyzer
