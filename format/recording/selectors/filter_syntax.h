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
  array,          // compared as a number if it has 1, 2, 4 or 8 bytes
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
  // Set if the kernel would refuse the filter. `root` is then meaningless.
  std::optional<FilterProblem> error;
  // Set if only the kernel can apply the filter, because it reads memory that a trace does not hold.
  std::optional<FilterProblem> needs_kernel;
  // Where each pattern of the form "*suffix" or "*middle*" starts, unless its field varies in length.
  std::vector<size_t> shortcut_patterns;
};

ParsedFilter parse_filter(std::string_view text, const EventType& type);

// Returns "EVENT has no field 'NAME'", followed by the most similar field name or by a list of all fields.
std::string unknown_field_message(const EventType& type, std::string_view name,
                                  std::span<const std::string> other_names = {});

}  // namespace kreel
