#include "analyzer/analyses/privacy/field_role.h"

#include <algorithm>
#include <map>
#include <set>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/allocation_events.h"
#include "format/model/notes.h"
#include "format/system/events/print_syntax.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {
namespace {

// How the event's print format prints each name in its arguments.
struct PrintedNames {
  explicit PrintedNames(const EventType& type) {
    for (const PrintPiece& piece :
         split_print_format(type.print_format).value_or(std::vector<PrintPiece>{})) {
      const std::string& extension = piece.conversion.extension;
      const bool is_network = extension.find_first_of("IiMm") == 0;
      const bool is_socket = extension.size() > 1 && extension[1] == 'S';
      for (const Token& token : piece.argument) {
        if (is_network)
          network[token.text] = is_socket ? FieldRole::socket_address : FieldRole::network_bytes;
        if (contains("xXp", piece.conversion.letter)) in_hex.insert(token.text);
      }
    }
  }

  std::map<std::string, FieldRole> network;  // printed with %pI4, %pISpc, %pM and similar
  std::set<std::string> in_hex;              // addresses are printed in hex; times and counts are not
};

bool is_named_by(const EventType& type, std::string_view attribute, const Field& field) {
  return std::ranges::count(split(type.attributes.get(attribute).value_or(""), '+'), field.name) > 0;
}

bool is_named_as_address(std::string_view name) {
  return (contains(name, "addr") && !name.ends_with("len")) || name == "ip" || name.ends_with("_ip");
}

bool is_named_as_host(std::string_view name) {
  return is_named_as_address(name) ||
         is_one_of(name, {"sip", "dip", "src", "dst", "gw", "mac", "ipv4", "ipv6"});
}

bool is_port(const Field& field) {
  const std::string_view name = field.name;
  if (is_one_of(name, {"sport", "dport", "lport", "rport"})) return field.element_size >= 2;
  // Wider ones are the ports of devices.
  return field.element_size == 2 && (name == "port" || name.ends_with("_port"));
}

bool is_pointer(const EventType& type, const Field& field) {
  return field.pointee != Pointee::none || contains(field.c_type, "*") || contains(field.name, "ptr") ||
         field.name == "pfn" || is_named_as_address(field.name) || is_named_by(type, "ptr", field);
}

bool is_amount(const EventType& type, const Field& field) {
  const auto names_it = [&](std::string_view attribute) { return is_named_by(type, attribute, field); };
  return std::ranges::any_of(std::array{"size", "delay", "num", "top-by", "top-add"}, names_it);
}

// Nanosecond times and disk positions can be as large as a user address, so only the name tells them apart.
bool is_named_as_amount(std::string_view name) {
  const auto is_amount_word = [](std::string_view word) {
    return is_one_of(word, {"time",      "runtime",     "vruntime", "ns",     "nsec",     "nsecs",   "now",
                            "expires",   "softexpires", "deadline", "delay",  "duration", "latency", "period",
                            "timestamp", "jiffies",     "tsc",      "cycles", "sector",   "block",   "bytes",
                            "size",      "len",         "length",   "count",  "nr",       "pos",     "ino"});
  };
  return std::ranges::any_of(split(name, '_'), is_amount_word);
}

bool is_named_as_flags(std::string_view name) {
  return contains(name, "flags") || contains(name, "mask") || name.ends_with("state") ||
         is_one_of(name, {"offset", "mode"});
}

bool is_word(const EventType& type, const Field& field) {
  if (is_amount(type, field)) return false;
  const std::string_view element = trim(std::string_view(field.c_type).substr(0, field.c_type.find('[')));
  return type.source == EventSource::probe || type.name.starts_with("syscalls:") ||
         type.find_field("__probe_ip") != nullptr || type.find_field("__probe_func") != nullptr ||
         is_one_of(element, {"long", "unsigned long", "uintptr_t"}) || field.name == "user_data";
}

FieldRole integer_role(const EventType& type, const Field& field, bool is_in_hex, uint8_t pointer_size) {
  if (!type.is_sample() && !is_pointer(type, field)) return FieldRole::number;
  if (is_port(field)) return FieldRole::port;
  const bool is_explained =
      is_amount(type, field) || is_named_as_amount(field.name) || is_named_as_flags(field.name);
  if (field.element_size >= pointer_size && !contains(field.c_type, "be32")) {
    if (is_pointer(type, field)) return FieldRole::pointer;
    const bool is_plain =
        is_amount(type, field) || (is_named_as_amount(field.name) && !is_word(type, field) && !is_in_hex);
    return is_plain ? FieldRole::wide_number : is_explained ? FieldRole::large_word : FieldRole::word;
  }
  // A 32-bit value that a probe fetched may be an address in a 32-bit program, or an IPv4 address.
  const bool is_fetched = type.source == EventSource::probe && field.kind == FieldKind::integer &&
                          field.element_size == 4 && !field.name.starts_with("common_");
  if (is_fetched && !is_explained && !is_named_as_host(field.name)) return FieldRole::word;
  const bool is_array = field.kind == FieldKind::integers;
  const bool may_hold_host = is_array || (field.element_size == 4 && !field.is_signed);
  if (may_hold_host && (is_named_as_host(field.name) || contains(field.c_type, "be32")))
    return FieldRole::network_number;
  return is_array && is_word(type, field) ? FieldRole::raw_numbers : FieldRole::number;
}

bool is_kernel_name(const EventType& type, const Field& field) {
  const std::string_view system = std::string_view(type.name).substr(0, type.name.find(':'));
  if (type.source != EventSource::tracepoint) return type.name == allocation_events::kAlloc;
  return (is_one_of(system, {"kmem", "irq"}) && field.name == "name") ||
         (system == "block" && field.name == "rwbs") || (system == "workqueue" && field.name == "workqueue");
}

FieldRole text_role(const EventType& type, const Field& field) {
  if (type.name == note_name(Note::counter) && field.name == "group") return FieldRole::kernel_name;
  if (type.name == note_name(Note::counter) && field.name == "name") return FieldRole::counter_name;
  if (type.name == "printk:console") return FieldRole::kernel_message;
  if (field.name.ends_with("comm")) return FieldRole::task_name;
  if (is_kernel_name(type, field)) return FieldRole::kernel_name;
  if (field.kind == FieldKind::string) return FieldRole::text;
  if (contains(field.c_type, "cpumask")) return FieldRole::cpu_mask;
  return is_named_as_host(field.name) ? FieldRole::network_bytes : FieldRole::raw_bytes;
}

}  // namespace

std::vector<FieldRole> field_roles(const EventType& type, uint8_t pointer_size) {
  const PrintedNames printed(type);
  std::vector<FieldRole> roles;
  for (const Field& field : type.fields) {
    const auto network = printed.network.find(field.name);
    if (is_stack_copy(field)) {
      roles.push_back(FieldRole::stack_copy);
    } else if (network != printed.network.end()) {
      roles.push_back(field.holds_text() ? network->second : FieldRole::network_number);
    } else if (field.holds_text()) {
      roles.push_back(text_role(type, field));
    } else {
      roles.push_back(integer_role(type, field, printed.in_hex.contains(field.name), pointer_size));
    }
  }
  return roles;
}

}  // namespace kreel::analyzer
