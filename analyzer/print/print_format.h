// An event's fields as the kernel would print them.
#pragma once

#include <memory>
#include <string>

#include "format/model/event.h"

namespace kreel {

// Compiled once for a type. Never fails: where the print format is missing, broken or needs something that
// only the kernel has, fields are printed as name=value.
class PrintFormat {
 public:
  explicit PrintFormat(const EventType& type);

  // Appends one line's worth of text, without the line feed, safe for a terminal. `event` is of the type
  // that this was compiled for.
  void append(std::string& out, const Event& event) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace kreel
