#include "analyzer/models/heap/memory_events.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/replay/event_match.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/allocation_events.h"
#include "format/recording/selectors/selector.h"

namespace kreel::analyzer {
namespace {

struct StandardEvent {
  std::string_view name;
  MemoryKind kind;
  std::string_view address = "ptr";
};

constexpr StandardEvent kAllocs[] = {{"kmem:kmalloc", MemoryKind::slab},
                                     {"kmem:kmalloc_node", MemoryKind::slab},
                                     {"kmem:kmem_cache_alloc", MemoryKind::slab},
                                     {"kmem:kmem_cache_alloc_node", MemoryKind::slab},
                                     {"percpu:percpu_alloc_percpu", MemoryKind::percpu},
                                     {"kretprobe:pcpu_alloc", MemoryKind::percpu},
                                     {"kmem:mm_page_alloc", MemoryKind::pages, "pfn"},
                                     {allocation_events::kAlloc, MemoryKind::sampled},
                                     {"uprobe:brk", MemoryKind::process, "end"}};

constexpr StandardEvent kFrees[] = {{"kmem:kfree", MemoryKind::slab},
                                    {"kmem:kmem_cache_free", MemoryKind::slab},
                                    {"kprobe:kvfree_call_rcu", MemoryKind::slab, "object"},
                                    {"kprobe:kfree_call_rcu", MemoryKind::slab, "object"},
                                    {"kprobe:kmem_cache_free_bulk", MemoryKind::slab, "objects"},
                                    {"percpu:percpu_free_percpu", MemoryKind::percpu},
                                    {"kprobe:free_percpu", MemoryKind::percpu},
                                    {"kmem:mm_page_free", MemoryKind::pages, "pfn"},
                                    {allocation_events::kFree, MemoryKind::sampled},
                                    {"uprobe:free", MemoryKind::process},
                                    {"uprobe:munmap", MemoryKind::process}};

// perf names the probes that it makes in a program "probe_PROGRAM".
bool is_per_process(std::string_view name) {
  return name.starts_with("uprobe") || name.starts_with("uretprobe") || name.starts_with("probe_") ||
         name.starts_with("syscalls:");
}

// Leaves `address` null if the type has no such field.
MemoryEvent describe(const EventType& type, const Properties& attributes,
                     std::span<const StandardEvent> standard_events) {
  const auto standard = std::ranges::find(standard_events, type.name, &StandardEvent::name);
  MemoryEvent event{.type = &type, .is_standard = standard != standard_events.end()};
  if (is_per_process(type.name)) event.kind = MemoryKind::process;
  if (event.is_standard) event.kind = standard->kind;
  event.address =
      type.find_field(attributes.get("ptr").value_or(event.is_standard ? standard->address : "ptr"));
  if (event.address == nullptr && event.kind == MemoryKind::pages) event.address = type.find_field("page");
  if (event.address != nullptr && event.address->holds_text()) event.address = nullptr;
  return event;
}

// The part of a probe's selector that names its file.
std::string_view file_in_selector(const EventType& type) {
  const std::string_view rest =
      std::string_view(type.selector).substr(std::min(type.selector.find('@'), type.selector.size()));
  return rest.substr(0, rest.find('('));
}

AllocEvent::Entry find_entry(const TraceInfo& info, const EventType& exit) {
  constexpr std::string_view kReturn = "uretprobe:";
  if (!exit.name.starts_with(kReturn)) return {};
  const std::string function = exit.name.substr(kReturn.size());
  const EventType* best = nullptr;
  for (const EventType* type : info.types_named("uprobe:" + function)) {
    if (type->find_integer("size") != nullptr &&
        (best == nullptr || file_in_selector(*type) == file_in_selector(exit)))
      best = type;
  }
  if (best == nullptr) return {};
  const bool resizes = contains(function, "realloc") || function.ends_with("rallocx") || function == "mremap";
  return {best,
          best->find_integer("size"),
          best->find_integer("count"),
          resizes ? best->find_integer("ptr") : nullptr,
          best->find_integer("frame"),
          best->find_integer("prot"),
          best->find_integer("old_size")};
}

AllocEvent describe_alloc(const TraceInfo& info, const EventType& type, const Properties& attributes) {
  AllocEvent event{describe(type, attributes, kAllocs)};
  event.size = type.find_integer(attributes.get("size").value_or("bytes_alloc"));
  if (event.size == nullptr && event.kind == MemoryKind::pages) {
    event.size = type.find_integer("order");
    event.size_is_order = true;
    event.size_unit = page_size_of(info);
  } else if (event.size == nullptr) {
    event.size = type.find_integer("size");
    if (event.kind == MemoryKind::percpu) event.size_unit = std::max<size_t>(1, info.cpus.size());
  }
  event.call_site = type.find_integer("call_site");
  if (event.is_standard) event.cache = type.find_text("name");
  if (event.is_standard) event.requested = type.find_integer("bytes_req");
  if (event.kind == MemoryKind::sampled) event.weight = type.find_integer("count");
  event.is_break = event.is_standard && event.kind == MemoryKind::process;
  if (type.name.starts_with("uprobe:0x")) {
    event.frame = type.find_integer("frame");
    event.place = type.find_integer("place");
  }
  event.entry = find_entry(info, type);
  return event;
}

FreeEvent describe_free(const TraceInfo& /*info*/, const EventType& type, const Properties& attributes) {
  FreeEvent event{describe(type, attributes, kFrees)};
  if (event.is_standard) event.cache = type.find_text("name");
  if (event.is_standard) event.rcu_head = type.find_integer("head");
  if (event.is_standard) event.size = type.find_integer("old_size");
  if (event.kind == MemoryKind::sampled) event.is_inferred = type.find_integer("flags");
  if (event.address != nullptr && event.address->kind == FieldKind::integers) {
    event.count = type.find_integer("count");
  }
  return event;
}

template <typename Describe>
auto select(const TraceInfo& info, const std::vector<std::string>& selectors, Describe describe_event) {
  std::vector<decltype(describe_event(info, EventType{}, Properties{}))> events;
  for (const std::string& text : selectors) {
    match_events(info, text);  // so that an error points into the text as it was typed
    for (const EventSelector& selector : parse_selector(text)) {
      for (const EventMatch& match : match_events(info, to_string(selector))) {
        auto& event = events.emplace_back(describe_event(info, *match.type, match.attributes));
        if (event.address == nullptr) {
          throw UsageError(
              fmt::format("{0} has no field 'ptr'; name its address, as in '{0}//ptr=FIELD/'. "
                          "Its fields are {1}",
                          match.type->name, join(match.type->field_names(), ", ")));
        }
        event.filter_text = selector.filter;
        if (!selector.filter.empty()) event.filter = match.filter;
      }
    }
  }
  return events;
}

}  // namespace

bool MemoryEvents::releases(const FreeEvent& free, MemoryKind kind) const {
  if (free.kind == kind) return true;
  if (kind == MemoryKind::process || kind == MemoryKind::pages || kind == MemoryKind::sampled) return false;
  if (free.kind == MemoryKind::other) return true;
  // User-defined objects are released by slab and per-CPU frees, unless there is a user-defined free.
  const bool is_kernel_free = free.kind == MemoryKind::slab || free.kind == MemoryKind::percpu;
  return kind == MemoryKind::other && is_kernel_free &&
         std::ranges::count(frees, MemoryKind::other, &FreeEvent::kind) == 0;
}

uint32_t page_size_of(const TraceInfo& info) {
  return std::max(to_integer<uint32_t>(info.settings.get("page_size").value_or("")).value_or(0), 4096U);
}

MemoryEvents find_memory_events(const TraceInfo& info, const std::vector<std::string>& allocs,
                                const std::vector<std::string>& frees, bool with_bursts) {
  MemoryEvents events{select(info, allocs, describe_alloc), select(info, frees, describe_free)};
  for (const EventType& type : info.types) {
    if (type.attributes.has(kBurstAttribute) && !with_bursts) continue;
    if (const Field* frame = type.find_integer("frame");
        frame != nullptr && type.find_integer("return_address") != nullptr && type.name != "uprobe:brk")
      events.outer_calls.push_back(
          {&type, frame, type.find_integer("size"), type.find_integer("place"), type.find_integer("step")});
    if (std::ranges::count(events.allocs, &type, &MemoryEvent::type) > 0) continue;
    if (std::ranges::count(events.frees, &type, &MemoryEvent::type) > 0) continue;
    const auto role = type.attributes.get("role");
    AllocEvent alloc = describe_alloc(info, type, type.attributes);
    alloc.is_wanted = allocs.empty();
    if (alloc.address != nullptr && (role ? role == "alloc" : alloc.is_standard)) {
      events.allocs.push_back(std::move(alloc));
    }
    FreeEvent free = describe_free(info, type, type.attributes);
    if (free.address != nullptr && (role ? role == "free" : free.is_standard)) {
      events.frees.push_back(std::move(free));
    }
  }
  return events;
}

}  // namespace kreel::analyzer
