// What an import left out or could not know. Each is a number among the trace's settings, so that it stays
// through a cut or a redaction, and is put into words when it is shown.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "analyzer/results/warning.h"
#include "format/model/properties.h"

namespace kreel::analyzer::perf_data {

enum class Shortfall : uint8_t {
  unreadable_bytes,
  unreadable_records,
  unreadable_sections,
  unfinished_header,
  no_samples,
  no_formats,        // events without one
  borrowed_formats,  // likewise
  no_times,          // samples, as are the next ones
  no_cpus,
  branch_stacks,
  guest_stacks,
  deferred_stacks,
  stack_copies,
  raw_data,
  extra_fields,  // bits of sample_type
  aux_bytes,
  switch_records,
  unknown_records,
  no_command_line,
  unknown_scope,
  controlled,
  no_build_ids,
  no_kernel_names,
  no_kernel_place,
};
inline constexpr size_t kShortfalls = static_cast<size_t>(Shortfall::no_kernel_place) + 1;

class Shortfalls {
 public:
  uint64_t& operator[](Shortfall kind) { return counts_[static_cast<size_t>(kind)]; }
  uint64_t operator[](Shortfall kind) const { return counts_[static_cast<size_t>(kind)]; }

  void store_in(Properties& settings) const;
  static Shortfalls of(const Properties& settings);

  // Whether part of the perf.data could not be read.
  bool has_damage() const;

 private:
  std::array<uint64_t, kShortfalls> counts_{};
};

// A line for the error that an event is not in the trace, if it may be there without its format. Otherwise
// empty.
std::string missing_formats_advice(const Properties& settings);

// Adds none for a trace that was not imported.
void add_import_warnings(const Properties& settings, Warnings& warnings);

}  // namespace kreel::analyzer::perf_data
