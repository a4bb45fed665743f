// What an import of a perf.data left out or could not know. Each is stored as a number in the trace's
// settings, so that it survives a cut or a redaction, and becomes a warning when the trace is read.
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
  no_formats,        // counts events
  borrowed_formats,  // counts events
  no_times,          // this and the next ones count samples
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

// Advice to add to an error about a missing event, if some imported events had no format. Otherwise empty.
std::string missing_formats_advice(const Properties& settings);

// Adds none for a trace that was not imported.
void add_import_warnings(const Properties& settings, Warnings& warnings);

}  // namespace kreel::analyzer::perf_data
