#include "analyzer/files/import/imported_types.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/recording/selectors/selector.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kMostFormatBytes = size_t{16} << 20;

// By perf_event_attr::config.
constexpr std::array kHardwareNames{
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
constexpr std::array kSoftwareNames{"cpu-clock",        "task-clock",       "page-faults",
                                    "context-switches", "cpu-migrations",   "minor-faults",
                                    "major-faults",     "alignment-faults", "emulation-faults"};

// The first term of "cpu/mem-loads,ldlat=30/P", the PMU of "intel_pt//", or "LLC-loads" of "LLC-loads:u".
std::string_view bare_name(std::string_view name) {
  const size_t slash = name.find('/');
  if (slash == std::string_view::npos) return name.substr(0, name.find(':'));
  const std::string_view term = name.substr(slash + 1, name.find_first_of(",/", slash + 1) - slash - 1);
  if (term.find('=') == std::string_view::npos && !term.empty()) return term;
  return term.empty() || name.substr(0, slash).find('-') != std::string_view::npos ? name.substr(0, slash)
                                                                                   : "";
}

std::string counter_name(const PerfEvent& event) {
  const perf_event_attr& attr = event.attr;
  // On a machine with two kinds of core, the upper half of a hardware event's number says which.
  const auto generic = static_cast<uint32_t>(attr.config);
  if (attr.type == PERF_TYPE_HARDWARE && generic < kHardwareNames.size()) return kHardwareNames[generic];
  if (attr.type == PERF_TYPE_SOFTWARE && attr.config < kSoftwareNames.size()) return kSoftwareNames[generic];
  if (attr.type == PERF_TYPE_BREAKPOINT) return fmt::format("mem:{:#x}", attr.bp_addr);
  const std::string_view name = bare_name(event.name);
  return name.empty() ? fmt::format("r{:x}", attr.config) : std::string(name);
}

EventType counter_type(const PerfEvent& event, std::string name) {
  const uint32_t kind = event.attr.type;
  EventType type{.name = std::move(name), .source = EventSource::hardware};
  if (kind == PERF_TYPE_SOFTWARE || kind == PERF_TYPE_TRACEPOINT) type.source = EventSource::software;
  if (kind == PERF_TYPE_BREAKPOINT) type.source = EventSource::breakpoint;
  const auto add = [&](std::string_view field) {
    type.add_field({.name = std::string(field), .c_type = "u64"});
  };
  add(sample_field::kPeriod);
  add(sample_field::kMode);
  type.print_format = R"("period=%llu", REC->sample_period)";
  if (event.has(PERF_SAMPLE_IP) && !event.has(PERF_SAMPLE_CALLCHAIN)) {
    add(sample_field::kIp);
    type.print_format = R"("ip=0x%llx period=%llu", REC->sample_ip, REC->sample_period)";
  }
  if (event.has(PERF_SAMPLE_ADDR)) {
    add(sample_field::kAddress);
    if (type.source == EventSource::breakpoint || type.name.ends_with("faults"))
      type.print_format = R"("addr=0x%llx", REC->sample_addr)";
  }
  return type;
}

std::optional<EventFormat> find_format(const TracingData& tracing, uint64_t id) try {
  const auto found = tracing.formats.find(id);
  if (found == tracing.formats.end()) return std::nullopt;
  return parse_event_format(found->second.system, found->second.text);
} catch (const Error&) {
  return std::nullopt;
}

EventType tracepoint_type(const PerfEvent& event, Survey& survey, ImportedEvent& imported) {
  const auto format = find_format(survey.header.tracing, event.attr.config);
  const std::string name = format ? format->type.name : fmt::format("tracepoint:{}", event.attr.config);
  // Only counts were recorded. Under the tracepoint's own name, analyses would expect an event for each hit.
  if (event.attr.sample_period == 0 || !event.has(PERF_SAMPLE_RAW))
    return counter_type(event, name + "_count");
  if (format) {
    imported.decoder.emplace(*format);
    return format->type;
  }
  ++survey.shortfalls[Shortfall::no_formats];
  EventType type{.name = name};
  type.add_field({.name = "raw", .c_type = "u8[]", .kind = FieldKind::bytes, .element_size = 1});
  return type;
}

bool can_unwind(const PerfEvent& event, std::string_view architecture) {
  const RegisterLayout* layout = RegisterLayout::of(architecture);
  const auto is_sampled = [&](uint8_t bit) { return (event.attr.sample_regs_user >> bit & 1) != 0; };
  return layout != nullptr && event.has(PERF_SAMPLE_REGS_USER) &&
         std::ranges::all_of(layout->perf_bits, is_sampled);
}

void describe_sampling(const PerfEvent& event, EventType& type) {
  const perf_event_attr& attr = event.attr;
  const bool is_counter = type.source != EventSource::tracepoint;
  if (attr.freq) {
    type.attributes.set("freq", std::to_string(attr.sample_freq));
  } else if (attr.sample_period > 1) {
    type.attributes.set("period", std::to_string(attr.sample_period));
  }
  if (event.has(PERF_SAMPLE_CALLCHAIN)) type.attributes.set("stack");
  EventSelector selector{.name = type.name, .filter = type.filter, .attributes = type.attributes};
  if (is_counter && type.source != EventSource::breakpoint) {
    if (attr.exclude_kernel != attr.exclude_user) selector.modifiers = attr.exclude_kernel ? "u" : "k";
    if (attr.exclude_idle) selector.modifiers += 'I';
  }
  type.selector = to_string(selector);
  if (attr.exclude_user) type.attributes.set("exclude-user");
  if (attr.exclude_kernel) type.attributes.set("exclude-kernel");
}

uint64_t unused_fields(const PerfEvent& event) {
  uint64_t used = ((PERF_SAMPLE_BRANCH_STACK << 1) - 1) | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_STACK_USER;
  // perf adds the data source to every recording with stack copies.
  if (event.has(PERF_SAMPLE_STACK_USER)) used |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_DATA_SRC;
  if ((event.attr.read_format & PERF_FORMAT_GROUP) == 0) used &= ~uint64_t{PERF_SAMPLE_READ};
  return event.samples > 0 ? event.attr.sample_type & ~used : 0;
}

// Finds an identical type to share: each kind of core has its own "cycles", and a profile needs both.
std::optional<TypeId> find_identical_type(const PerfEvent& event, EventType type, const TraceInfo& info) {
  if (event.attr.type != PERF_TYPE_HARDWARE || event.attr.config >> 32 == 0) return std::nullopt;
  for (const EventType* other : info.types_named(type.name)) {
    type.id = other->id;
    if (type == *other) return type.id;
  }
  return std::nullopt;
}

}  // namespace

std::vector<ImportedEvent> import_types(Survey& survey, PerfOptions& options, TraceInfo& info) {
  std::vector<ImportedEvent> imported;
  size_t format_bytes = 0;
  for (const PerfEvent& event : survey.header.events.all()) {
    ImportedEvent& one = imported.emplace_back();
    if (event.is_dummy() && event.samples == 0) continue;
    const bool is_tracepoint = event.attr.type == PERF_TYPE_TRACEPOINT;
    if (const auto format = survey.header.tracing.formats.find(event.attr.config);
        is_tracepoint && format != survey.header.tracing.formats.end()) {
      format_bytes += format->second.text.size();
      if (format_bytes > kMostFormatBytes) throw Error("its event formats are past the limit of 16 MiB");
    }
    EventType type =
        is_tracepoint ? tracepoint_type(event, survey, one) : counter_type(event, counter_name(event));
    type.filter = options.take_filter(type.name, is_tracepoint);
    describe_sampling(event, type);
    one.has_stack_copy = event.has(PERF_SAMPLE_STACK_USER) && can_unwind(event, info.architecture);
    if (one.has_stack_copy) {
      StackCopyFields::add_to(type);
    } else if (event.has(PERF_SAMPLE_STACK_USER)) {
      survey.shortfalls[Shortfall::stack_copies] += event.samples;
    }
    survey.shortfalls[Shortfall::extra_fields] |= unused_fields(event);
    one.type = find_identical_type(event, type, info);
    if (!one.type) one.type = info.add_type(std::move(type));
  }
  return imported;
}

}  // namespace kreel::analyzer::perf_data
