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
  // An empty text accepts everything. Throws a UsageError, which marks the position, if the kernel would
  // refuse the filter or if only the kernel can evaluate it (such as .ustring).
  Filter(std::string_view text, const EventType& type);

  // `event` is of the type that the filter was compiled for. Allocates nothing.
  bool matches(const Event& event) const;
  // Appends the fields that the filter reads. The pointers are valid as long as the filter.
  void list_fields(std::vector<const Field*>& fields) const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

// Rewrites a filter to work around a kernel bug. In a fixed-size char array, many kernels ignore where the
// string ends, so they miss "*suffix" and find "*middle*" in stale bytes. A second leading star makes them
// use their general matcher, which is correct. An invalid filter is returned unchanged.
std::string filter_for_kernel(std::string_view text, const EventType& type);

}  // namespace kreel
