// A filter, parsed and resolved against one event type by the kernel's rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/model/event_type.h"
#include "format/system/events/c_types.h"

namespace kreel {

enum class FilterOperator : uint8_t {
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  bits,
  glob
};

// Where the left side of a comparison comes from.
enum class FilterSubject : uint8_t {
  integer,
  array,          // compared as one number if it is as wide as one
  text,           // a char array
  kernel_string,  // what a `char *` points at
  cpu_mask,       // a cpumask_t field
  cpu,            // the CPU that the event happened on
  comm,           // the running task's name
  tid,            // stands in for common_pid where a type has none
};

enum class FilterOperand : uint8_t { number, text, cpus, function };

struct FilterComparison {
  FilterSubject subject = FilterSubject::integer;
  Field field;
  FilterOperator op = FilterOperator::equal;
  FilterOperand operand = FilterOperand::number;
  uint64_t number = 0;    // also a function's address, where its name is empty
  std::string text;       // a string, a pattern or a function's name
  std::vector<Cpu> cpus;  // sorted
  bool inverted = false;  // a pattern that began with '!'
};

struct FilterNode {
  enum class Kind : uint8_t { all, any, comparison };
  Kind kind = Kind::all;
  bool negated = false;
  std::vector<FilterNode> parts;
  FilterComparison comparison;
};

struct FilterProblem {
  size_t position = 0;
  std::string message;
};

struct ParsedFilter {
  FilterNode root;
  // Why the kernel would refuse it. The root is then of no use.
  std::optional<FilterProblem> error;
  // The kernel can apply it, but it reads memory that a trace does not hold.
  std::optional<FilterProblem> needs_kernel;
  // Where each pattern of the form "*suffix" or "*middle*" starts, unless its field varies in length.
  std::vector<size_t> shortcut_patterns;
};

ParsedFilter parse_filter(std::string_view text, const EventType& type);

// "EVENT has no field 'NAME'", with the nearest name or else all of them.
std::string unknown_field_message(const EventType& type, std::string_view name,
                                  std::span<const std::string> other_names = {});

}  // namespace kreel
