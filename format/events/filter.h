// The kernel's ftrace filter language, evaluated at replay with the kernel's meaning.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/model/event.h"

namespace kreel {

class Filter {
 public:
  // An empty text accepts everything. Throws a UsageError that points at the place, for what the kernel
  // would refuse and for what only the kernel can evaluate, such as .ustring.
  Filter(std::string_view text, const EventType& type);

  // `event` is of the type that the filter was compiled for. Allocates nothing.
  bool matches(const Event& event) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

// The same filter, in a form to which every kernel gives this meaning. Many kernels look for the end of
// "*suffix" at the end of a fixed array instead of the end of its text, and so match nothing; they get
// "**suffix", which takes their general matcher. Text that is not a valid filter is returned as it is.
std::string filter_for_kernel(std::string_view text, const EventType& type);

}  // namespace kreel
