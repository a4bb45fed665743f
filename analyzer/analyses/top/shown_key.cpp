#include "analyzer/analyses/top/shown_key.h"

#include "analyzer/analyses/common/grouping.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/event_text/byte_styles.h"
#include "analyzer/replay/symbols/kernel_symbol.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

std::string show_bytes(std::string_view bytes, FieldRole role) {
  event_text::Line line;
  if (role == FieldRole::socket_address) {
    event_text::add_pointed_bytes(line, bytes, "ISpc", 0);
  } else if (role == FieldRole::network_bytes && (bytes.size() == 4 || bytes.size() == 16)) {
    event_text::add_pointed_bytes(line, bytes, bytes.size() == 4 ? "I4" : "I6c", 0);
  } else {
    event_text::add_hex_bytes(line, bytes, role == FieldRole::network_bytes ? ":" : "");
  }
  std::string text;
  line.finish(text);
  return text;
}

}  // namespace

ShownKey::ShownKey(std::string_view text, const EventType& type) : EventKey(text, type), styles_(size()) {
  for (size_t part = 0; part < size(); ++part) {
    if (field(part) == nullptr) continue;
    styles_[part].role = field_roles(type, 4)[static_cast<size_t>(field(part) - type.fields.data())];
    if (source(part) == Source::integer) styles_[part].label.emplace(type, field(part)->name);
  }
}

std::string ShownKey::name(size_t part) const {
  constexpr std::array kGeneric{"cpu", "pid", "tid", "comm", "cgroup"};
  return field(part) != nullptr ? field(part)->name : kGeneric.at(raw(source(part)));
}

bool ShownKey::has_words(size_t part) const {
  return source(part) == Source::integer &&
         (field(part)->pointee != Pointee::none || styles_[part].label->exists());
}

Value ShownKey::value(size_t part, const Event& event) const {
  const Field* from = field(part);
  switch (source(part)) {
    case Source::cpu:
      return event.cpu;
    case Source::pid:
      return event.task->pid;
    case Source::tid:
      return event.task->tid;
    case Source::comm:
      return event.task->comm.view();
    case Source::cgroup:
      return cgroup_label(*event.task);
    case Source::text:
      if (from->kind == FieldKind::string || styles_[part].role == FieldRole::task_name) {
        const std::string_view text = event.record.text(*from);
        return text.substr(0, text.find('\0'));
      }
      return show_bytes(event.record.text(*from), styles_[part].role);
    case Source::integer:
      break;
  }
  const uint64_t number = event.record.integer(*from);
  if (styles_[part].role == FieldRole::pointer) return Address{number};
  return from->is_signed || number <= INT64_MAX ? Value(Identifier{static_cast<int64_t>(number)}) : number;
}

std::string ShownKey::word(size_t part, const Event& event) const {
  if (!has_words(part)) return "";
  const uint64_t number = event.record.integer(*field(part));
  if (field(part)->pointee == Pointee::symbol) {
    const Symbol* symbol = kernel_symbol(*event.symbols, number);
    return symbol != nullptr ? symbol->name : "";
  }
  if (field(part)->pointee == Pointee::string)
    return std::string(event.symbols->kernel_string(number).value_or(""));
  return styles_[part].label->of(event.record);
}

std::string ShownKey::text(const Event& event) const {
  std::vector<std::string> parts;
  for (size_t part = 0; part < size(); ++part) {
    std::string shown = word(part, event);
    if (shown.empty()) {
      const Value cell = value(part, event);
      shown = cell.get<std::string>() != nullptr ? *cell.get<std::string>() : to_text(cell, Time{});
    }
    parts.push_back(std::move(shown));
  }
  return join(parts, " ");
}

}  // namespace kreel::analyzer
