// An event's fields as the kernel would print them.
#pragma once

#include <memory>
#include <string>

#include "format/model/event.h"

namespace kreel::analyzer {

// Compiled once for a type. Never fails: an argument that needs something that only the kernel has is
// printed as "?", and where the print format is missing or broken, fields are printed as name=value.
class PrintFormat {
 public:
  explicit PrintFormat(const EventType& type);

  // Appends one line's worth of text, without the line feed, safe for a terminal. `event` is of the type
  // that this was compiled for.
  void append(std::string& out, const Event& event) const;

  enum class Fidelity : uint8_t { whole, partial, fields_only };
  Fidelity fidelity() const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace kreel::analyzer
