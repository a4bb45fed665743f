#include "analyzer/analyses/privacy/privacy_survey.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "analyzer/analyses/privacy/public_names.h"
#include "analyzer/results/calendar.h"
#include "format/base/strings.h"
#include "format/base/utf8.h"
#include "format/file/read/symbol_table.h"
#include "format/model/count_notes.h"
#include "format/system/bpf/map_note.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostValues = 10'000;
constexpr size_t kMostAddresses = 3;
constexpr size_t kLongestValue = 256;
constexpr size_t kExampleWidth = 60;

std::string hex(std::string_view bytes) { return fmt::format("{:02x}", fmt::join(as_byte_span(bytes), "")); }

std::string show_network_address(FieldRole role, std::string_view bytes) {
  if (role == FieldRole::socket_address && bytes.size() >= sizeof(sockaddr_in))
    bytes = bytes[0] == AF_INET ? bytes.substr(4, 4) : bytes.substr(8, 16);
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool is_ip =
      (bytes.size() == 4 || bytes.size() == 16) &&
      ::inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, bytes.data(), text.data(), text.size());
  return is_ip ? text.data() : hex(bytes);
}

std::string examples_of(const std::vector<std::string>& values) {
  std::string text;
  for (const std::string& value : values) {
    if (text.size() >= kExampleWidth) break;
    text += (text.empty() ? "" : ", ") + value;
  }
  const bool is_whole = text.size() <= kExampleWidth && text.ends_with(values.back());
  return is_whole ? text : std::string(fit_to_width(text, kExampleWidth)) + "...";
}

}  // namespace

PrivacySurvey::PrivacySurvey(Replay& replay) : replay_(replay), disguise_(replay.info().architecture) {
  for (const EventType& type : replay.info().types) {
    roles_.push_back(field_roles(type, disguise_.addresses().pointer_size()));
    field_values_.emplace_back(type.fields.size());
    const auto look = [this, is_map = is_map_note(type)](const Event& event) {
      is_map ? add(Redaction::dropped, "BPF maps", MapNote::from(event.record).name) : look_at(event);
    };
    replay.on(type, look, Edges::include);
  }
}

void PrivacySurvey::add(Values& values, std::string_view value) {
  value = value.substr(0, kLongestValue);
  const bool says_nothing = value.find_first_not_of('\0') == std::string_view::npos;
  if (!says_nothing && values.size() < kMostValues && !values.contains(value)) values.emplace(value);
}

void PrivacySurvey::add(Redaction action, std::string kind, std::string_view value, std::string where) {
  if (!value.empty()) add(items_[{action, std::move(kind), std::move(where)}], value);
}

void PrivacySurvey::look_at(const Event& event) {
  add(task_names_, event.task->comm.view());
  if (const Cgroup* cgroup = event.task->cgroup; cgroup != nullptr && cgroups_.insert(cgroup).second) {
    if (disguise_.cgroup_path(cgroup->path()) != cgroup->path())
      add(Redaction::replaced, "cgroups", cgroup->path());
    add(Redaction::replaced, "containers", cgroup->container());
    add(Redaction::replaced, "pods", cgroup->pod());
  }
  replay_.stacks().keep(event.stack);
  for (size_t i = 0; i < event.type->fields.size(); ++i) {
    const Field& field = event.type->fields[i];
    const FieldRole role = roles_[raw(event.type->id)][i];
    Values& values = field_values_[raw(event.type->id)][i];
    if (field.holds_text()) {
      const std::string_view text = event.record.text(field);
      add(values, role != FieldRole::stack_copy ? text : text.empty() ? "" : "memory");
      continue;
    }
    const size_t most =
        role == FieldRole::network_number || role == FieldRole::port ? kMostValues : kMostAddresses;
    for (uint32_t element = 0; element < field.slot_count && values.size() < most; ++element) {
      const uint64_t value = event.record.element(field, element);
      if (disguise_.number(field, role, value) != value)
        add(values, as_text(bytes_of(value)).substr(0, field.element_size));
    }
  }
}

void PrivacySurvey::add_description() {
  const TraceInfo& info = replay_.info();
  add(Redaction::replaced, "host name", info.host);
  add(Redaction::replaced, "command line", join(info.command_line, " "));
  add(Redaction::replaced, "cgroup", info.scope.cgroup);
  add(Redaction::kept, "kernel", info.kernel_release);
  add(Redaction::kept, "date and zone", format_wall_time(info.wall_clock, replay_.origin()));
  for (const auto& [name, value] : info.settings) {
    if (name != kScopeCgroupSetting) add(Redaction::kept, "settings", name + "=" + value);
  }
  for (const EventType& type : info.types) {
    if (type.is_sample() || counted_event(type)) add(Redaction::kept, "event names", type.name);
    if (type.source == EventSource::probe) add(Redaction::replaced, "probes", type.selector);
    add(Redaction::replaced, "filters", type.filter);
  }
}

void PrivacySurvey::add_code() {
  Values addresses;
  for (size_t id = 1; id <= replay_.stacks().size(); ++id) {
    const Location& location = replay_.stacks().location(StackId{static_cast<uint32_t>(id)});
    if (addresses.size() < kMostAddresses) add(addresses, fmt::format("{:#x}", location.address));
    if (location.mapping == nullptr) continue;
    const Module& module = *location.mapping->module;
    if (module.kind == ModuleKind::kernel_module) add(Redaction::kept, "kernel modules", module.name);
    if (module.kind < ModuleKind::bpf || module.kind == ModuleKind::vdso) continue;
    if (!module.in_kernel()) add(Redaction::replaced, "paths", module.name);
    add(Redaction::kept_unless_stripped, "build ids", hex(module.build_id));
    const Symbol* symbol = replay_.symbols().find(module.key, location.symbol_offset());
    if (symbol == nullptr) continue;
    const std::string_view name = symbol->name;
    const size_t plain = module.kind == ModuleKind::jit ? plain_part_of_jit_name(name) : name.size();
    add(Redaction::kept_unless_stripped, "user functions", name.substr(0, plain));
    add(Redaction::replaced, "text in JIT names", trim(name.substr(plain)));
    for (const SourceFrame& frame : symbol->source)
      add(Redaction::kept_unless_stripped, "source files", frame.file);
  }
  for (const std::string& address : addresses) add(Redaction::replaced, "addresses", address);
}

void PrivacySurvey::add_task_name(std::string_view name) {
  const bool is_kernels = is_kernel_thread_name(name);
  add(is_kernels ? Redaction::kept : Redaction::replaced, is_kernels ? "kernel threads" : "task names", name);
}

void PrivacySurvey::add_value(const std::string& field, FieldRole role, const std::string& value) {
  switch (role) {
    case FieldRole::number:
    case FieldRole::cpu_mask:
      return;
    case FieldRole::wide_number:
    case FieldRole::word:
    case FieldRole::large_word:
    case FieldRole::pointer: {
      uint64_t address = 0;
      std::memcpy(&address, value.data(), value.size());
      return add(Redaction::replaced, "addresses", fmt::format("{:#x}", address));
    }
    case FieldRole::task_name:
      return add_task_name(Comm(value).view());
    case FieldRole::kernel_name:
    case FieldRole::counter_name:
      if (value.starts_with(kCgroupCounterPrefix) && disguise_.text(role, value) != value)
        return add(Redaction::replaced, "cgroups", value.substr(kCgroupCounterPrefix.size()));
      return add(disguise_.text(role, value) == value ? Redaction::kept : Redaction::replaced,
                 "kernel's names", value, field);
    case FieldRole::kernel_message:
      return add(Redaction::replaced, "kernel messages", value);
    case FieldRole::text:
      if (field == "kreel:title.text") return add(Redaction::replaced, "process titles", value);
      if (field == "kreel:note.text") return add(Redaction::replaced, "notes", value);
      return field == "kreel:mark.text" ? add(Redaction::replaced, "marks", value)
                                        : add(Redaction::replaced, "text", value, field);
    case FieldRole::network_number:
    case FieldRole::network_bytes:
    case FieldRole::socket_address:
      return add(Redaction::replaced, "network addresses", show_network_address(role, value));
    case FieldRole::port:
      return add(Redaction::replaced, "ports", std::to_string(load<uint16_t>(as_byte_span(value).data())),
                 field);
    case FieldRole::raw_numbers:
    case FieldRole::raw_bytes:
      return add(Redaction::replaced, "raw bytes", hex(value), field);
    case FieldRole::stack_copy:
      return add(Redaction::dropped, "stack copies", "any data of the programs");
  }
}

Table PrivacySurvey::table() {
  add_description();
  add_code();
  for (const std::string& name : task_names_) add_task_name(name);
  for (const EventType& type : replay_.info().types) {
    for (size_t i = 0; i < type.fields.size(); ++i) {
      for (const std::string& value : field_values_[raw(type.id)][i])
        add_value(type.name + "." + type.fields[i].name, roles_[raw(type.id)][i], value);
    }
  }

  constexpr std::array kActions{"replaces", "drops", "keeps, or strips", "keeps"};
  Table table{.key = "reveals",
              .columns = {{"kind", "INFORMATION", kKey},
                          {"field", "IN FIELD", kKey},
                          {"count", "DISTINCT VALUES", kMeasure},
                          {"redact", "REDACTION"},
                          {"examples", "EXAMPLES"},
                          {"values", ""}}};
  for (const auto& [item, found] : items_) {
    if (found.empty()) continue;
    const std::vector<std::string> values(found.begin(), found.end());
    const bool is_counted =
        values.size() < kMostValues && item.kind != "addresses" && item.action != Redaction::dropped;
    table.rows.push_back({item.kind, text_or_null(item.where), is_counted ? Value{values.size()} : Value{},
                          kActions[raw(item.action)], examples_of(values), values});
  }
  return table;
}

}  // namespace kreel::analyzer
