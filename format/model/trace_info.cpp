#include "format/model/trace_info.h"

#include <algorithm>

namespace kreel {

TypeId TraceInfo::add_type(EventType type) {
  type.id = TypeId{static_cast<uint32_t>(types.size())};
  return types.emplace_back(std::move(type)).id;
}

std::vector<const EventType*> TraceInfo::types_named(std::string_view name) const {
  std::vector<const EventType*> found;
  for (const EventType& type : types) {
    if (type.name == name) found.push_back(&type);
  }
  return found;
}

bool TraceInfo::sees_cpu(const EventType& type, Cpu cpu) const {
  return type.whole_machine || scope.cpus.empty() || std::ranges::find(scope.cpus, cpu) != scope.cpus.end();
}

bool TraceInfo::sees_all_cpus(const EventType& type) const {
  return std::ranges::all_of(cpus, [&](Cpu cpu) { return sees_cpu(type, cpu); });
}

}  // namespace kreel
