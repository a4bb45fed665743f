#include "analyzer/replay/event_text/kernel_names.h"

#include <algorithm>

#include "format/base/strings.h"

namespace kreel::analyzer::event_text {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;

// A name's value is its position; "-" skips one.
struct Enumeration {
  std::string_view prefix;
  std::string_view suffix;
  std::string_view names;
};

constexpr Enumeration kEnumerations[] = {
    {"", "", "false true"},
    {"", "", "NULL"},
    {"", "_SOFTIRQ", "HI TIMER NET_TX NET_RX BLOCK BLOCK_IOPOLL TASKLET SCHED HRTIMER RCU"},
    {"", "_SOFTIRQ", "- - - - - IRQ_POLL"},
    {"HRTIMER_MODE_", "",
     "ABS REL ABS_PINNED REL_PINNED ABS_SOFT REL_SOFT ABS_PINNED_SOFT REL_PINNED_SOFT ABS_HARD REL_HARD "
     "ABS_PINNED_HARD REL_PINNED_HARD"},
    {"IOPRIO_CLASS_", "", "NONE RT BE IDLE - - - INVALID"},
    {"TCP_", "",
     "- ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING "
     "NEW_SYN_RECV"},
};

// `shape` has a letter for each argument: b for bytes, n for a number, and ? for anything.
bool has_shape(const std::vector<Expression>& arguments, std::string_view shape) {
  return std::ranges::equal(arguments, shape, [](const Expression& argument, char letter) {
    return letter == '?' || (letter == 'b' ? argument.is_bytes() : argument.is_number());
  });
}

Expression call_print_helper(std::string_view name, std::vector<Expression> arguments) {
  if (name == "hex" && has_shape(arguments, "bn")) return make_node(Op::hex, kByte, std::move(arguments));
  if (name == "hex_str" && has_shape(arguments, "bn"))
    return make_node(Op::hex_packed, kByte, std::move(arguments));
  if (name == "array" && has_shape(arguments, "bnn")) return make_node(Op::list, kByte, std::move(arguments));
  // The kernel spreads this over several lines.
  if (name == "hex_dump" && has_shape(arguments, "????bn?")) {
    return make_node(Op::hex, kByte, operand_list(std::move(arguments[4]), std::move(arguments[5])));
  }
  if ((name == "ns_to_secs" || name == "ns_without_secs") && has_shape(arguments, "n")) {
    return make_binary(name == "ns_to_secs" ? Op::divide : Op::remainder, std::move(arguments[0]),
                       make_constant(kSecond, kUnsigned64));
  }
  return {};
}

}  // namespace

Expression find_constant(std::string_view name) {
  for (const auto& [prefix, suffix, list] : kEnumerations) {
    if (!name.starts_with(prefix) || !name.substr(prefix.size()).ends_with(suffix)) continue;
    const std::vector<std::string_view> names = split(list, ' ');
    const auto found =
        std::ranges::find(names, name.substr(prefix.size(), name.size() - prefix.size() - suffix.size()));
    if (found != names.end()) return make_constant(static_cast<uint64_t>(found - names.begin()));
  }
  return {};
}

Expression call_field_helper(std::string_view name, const Field& field) {
  if (!field.holds_text()) return {};
  name.remove_prefix(name.starts_with("__get_rel_") ? 10 : 6);
  Expression bytes = make_array(field);
  bytes.type = kByte;
  if (name == "str" || name == "dynamic_array" || name == "sockaddr") return bytes;
  if (name == "bitmask" || name == "cpumask")
    return make_node(Op::bitmask, kByte, operand_list(std::move(bytes)));
  if (name != "dynamic_array_len") return {};
  // A string is stored without its terminator.
  return make_binary(Op::add, make_node(Op::length, {4, false}, operand_list(std::move(bytes))),
                     make_constant(field.kind == FieldKind::string ? 1 : 0));
}

Expression call_helper(std::string_view name, std::vector<Expression> arguments) {
  if (name.starts_with("__print_")) return call_print_helper(name.substr(8), std::move(arguments));
  if (name == "__builtin_expect" && has_shape(arguments, "n?")) return std::move(arguments[0]);
  if (name == "__trace_print_untrusted_str" && has_shape(arguments, "?b?")) return std::move(arguments[1]);
  // Macros use these two to choose between equivalent forms. The non-constant form works for any value.
  if (name == "__builtin_constant_p") return make_constant(0);
  if (name == "__builtin_choose_expr" && has_shape(arguments, "???")) {
    return std::move(arguments[arguments[0].is_constant() && arguments[0].value != 0 ? 1 : 2]);
  }
  if ((name.starts_with("__fswab") || name.starts_with("__builtin_bswap")) && has_shape(arguments, "n")) {
    const uint8_t size = name.ends_with("16") ? 2 : name.ends_with("32") ? 4 : 8;
    return make_node(Op::swap_bytes, {size, false}, std::move(arguments));
  }
  return {};
}

}  // namespace kreel::analyzer::event_text
