#include "format/model/allocation_events.h"

#include "format/base/strings.h"

namespace kreel::allocation_events {

EventType make_alloc_type() {
  EventType type{.name = std::string(kAlloc), .source = EventSource::probe};
  type.add_field({.name = "ptr", .c_type = "const void *"});
  type.add_field({.name = "call_site", .c_type = "unsigned long", .pointee = Pointee::symbol});
  for (const char* name : {"bytes_alloc", "bytes_req", "count"})
    type.add_field({.name = name, .c_type = "u32", .element_size = sizeof(uint32_t)});
  type.add_field({.name = "name", .c_type = "char[24]", .kind = FieldKind::string, .element_size = 1});
  return type;
}

EventType make_free_type() {
  EventType type{.name = std::string(kFree), .source = EventSource::probe};
  type.add_field({.name = "ptr", .c_type = "const void *"});
  type.add_field({.name = "flags", .c_type = "u32", .element_size = sizeof(uint32_t)});
  return type;
}

std::optional<uint64_t> kmalloc_size_of(std::string_view cache) {
  if (cache.find("kmalloc-") == std::string_view::npos && !cache.starts_with("msg_msg-") &&
      !cache.starts_with("memdup_user-"))
    return std::nullopt;
  std::string_view size = cache.substr(cache.rfind('-') + 1);
  const uint64_t unit = size.ends_with('k') ? 1024 : 1;
  size.remove_suffix(unit > 1 ? 1 : 0);
  const auto number = to_integer<uint32_t>(size);
  return number ? std::optional(*number * unit) : std::nullopt;
}

}  // namespace kreel::allocation_events
