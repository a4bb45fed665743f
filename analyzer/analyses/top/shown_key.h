// An EventKey that can also format each of its parts for display.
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

  // A field's name, or "cpu", "pid", "tid", "comm" or "cgroup".
  std::string name(size_t part) const;
  bool is_text(size_t part) const {
    return source(part) == Source::comm || source(part) == Source::cgroup || source(part) == Source::text;
  }
  bool has_words(size_t part) const;

  // Slow, so call it only for a new row. Pointers become Address values, and network addresses become text.
  Value value(size_t part, const Event& event) const;
  // The kernel's name for a number, such as a function, a string or a state. Empty if it has none.
  std::string word(size_t part, const Event& event) const;
  // Each part's word(), or its value if it has none, separated by spaces.
  std::string text(const Event& event) const;

 private:
  struct Style {
    FieldRole role = FieldRole::number;
    std::optional<FieldLabel> label;
  };

  std::vector<Style> styles_;  // by part
};

}  // namespace kreel::analyzer
