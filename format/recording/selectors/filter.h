// The kernel's ftrace filter language, evaluated at replay with the kernel's meaning.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format/model/event.h"

namespace kreel {

class Filter {
 public:
  // An empty text accepts everything. Throws a UsageError that points at the place, for what the kernel
  // would refuse and for what only the kernel can evaluate, such as .ustring.
  Filter(std::string_view text, const EventType& type);

  // `event` is of the type that the filter was compiled for. Allocates nothing.
  bool matches(const Event& event) const;
  // Appends the fields that it reads. They last as long as the filter.
  void list_fields(std::vector<const Field*>& fields) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

// The same filter, in a form to which kernels give this meaning. In a fixed array, many ignore where the text
// ends: they miss "*suffix", and find "*middle*" in stale bytes. A second leading star makes them use their
// general matcher, which is right. Text that is not a valid filter is returned as it is.
std::string filter_for_kernel(std::string_view text, const EventType& type);

}  // namespace kreel
