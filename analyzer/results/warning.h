#pragma once

#include <span>
#include <string>
#include <vector>

#include "format/base/ids.h"

namespace kreel::analyzer {

// Code that reacts to a warning must test this, never the text. docs/reference/json.md explains each code.
enum class WarningCode : uint8_t {
  unfinished,
  damaged,
  gap,
  out_of_order,
  imported,
  partial_recording,
  missing_events,
  no_stacks,
  no_symbols,
  empty_selection,
  list_cut,
  left_out,
  uncertain,
  unused_option,
  script,
  less_detail,
  inexact,
};

// The name in JSON, which scripts rely on: "list-cut".
std::string_view to_string(WarningCode code);

// Something that the reader of a result must know to judge it.
struct Warning {
  WarningCode code{};
  std::string text;

  bool operator==(const Warning&) const = default;
};

using Warnings = std::vector<Warning>;

std::vector<std::string> texts_of(std::span<const Warning> warnings);

// If `listed` is below `total`, adds "only the `which` 10 of 25 `noun`s are listed; `advice`".
void warn_of_cut_list(std::string_view which, uint64_t listed, uint64_t total, std::string_view noun,
                      std::string_view advice, Warnings& warnings);

}  // namespace kreel::analyzer
