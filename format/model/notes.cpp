#include "format/model/notes.h"

#include <array>

namespace kreel {
namespace {

Field number(std::string name) { return {.name = std::move(name), .c_type = "s64", .is_signed = true}; }

Field text(std::string name) {
  return {
      .name = std::move(name), .c_type = "__data_loc char[]", .kind = FieldKind::string, .element_size = 1};
}

}  // namespace

std::string_view note_name(Note note) {
  constexpr std::array<std::string_view, kNoteKinds> kNames{"kreel:task_start", "kreel:task_exec",
                                                            "kreel:task_exit",  "kreel:task_state",
                                                            "kreel:mark",       "kreel:counter"};
  return kNames[raw(note)];
}

EventType make_note_type(Note note) {
  EventType type{.name = std::string(note_name(note)), .source = EventSource::note};
  switch (note) {
    case Note::task_start:
      type.add_field(number("parent_pid"));
      type.add_field(number("parent_tid"));
      break;
    case Note::task_state:
      type.add_field(number("state"));
      type.add_field(number("switches"));
      type.print_format = R"("state=%c switches=%lld", REC->state, REC->switches)";
      break;
    case Note::mark:
      type.add_field(text("text"));
      break;
    case Note::counter:
      type.add_field(text("group"));
      type.add_field(text("name"));
      type.add_field(number("value"));
      break;
    case Note::task_exec:
    case Note::task_exit:
      break;
  }
  return type;
}

}  // namespace kreel
