#include "analyzer/replay/import_warnings.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer::perf_data {
namespace {

struct Wording {
  std::string_view setting;
  std::string_view noun;  // what the number counts, if the text shows it
  std::string_view text;
};

// In the order of Shortfall.
constexpr std::array<Wording, kShortfalls> kWordings{{
    {"import.unreadable_bytes", "byte", "the perf.data is damaged: its last {} could not be read"},
    {"import.unreadable_records", "record", "the perf.data is damaged: {} could not be read"},
    {"import.unreadable_sections", "section",
     "the perf.data is cut off or damaged: {} of its header could not be read"},
    {"import.unfinished_header", "",
     "perf did not finish the perf.data, so it lacks the machine's description, event formats and build ids"},
    {"import.no_samples", "", "the perf.data holds no samples"},
    {"import.no_formats", "tracepoint",
     "the perf.data has no usable format for {}, so each is only tracepoint:ID with its bytes in the field "
     "'raw'; record the same events for a moment on the same kernel, and give that file to "
     "'kreel import --formats FILE'"},
    {"import.borrowed_formats", "tracepoint",
     "the formats of {} are from another perf.data, and are right only if it was recorded on the same "
     "kernel"},
    {"import.no_times", "sample",
     "the perf.data has no time for {}, so durations cannot be measured; record with 'perf record -T'"},
    {"import.no_cpus", "sample", "the perf.data has no CPU for {}; record with 'perf record --sample-cpu'"},
    {"import.branch_stacks", "sample", "the import left out the branch stacks of {}"},
    {"import.guest_stacks", "sample", "the import left out the guest's or hypervisor's frames of {}"},
    {"import.deferred_stacks", "stack", "the import left out the deferred user frames of {}"},
    {"import.stack_copies", "sample",
     "the import left out the user stack copies of {}; only those of 64-bit x86 and Arm can be unwound"},
    {"import.raw_data", "sample", "the import left out the raw data of {} of events other than tracepoints"},
    {"import.extra_fields", "", "the import left out these fields of samples: {}"},
    {"import.aux_bytes", "byte",
     "the import left out {} of AUX data, a hardware trace; 'perf inject --itrace' turns it into samples"},
    {"import.switch_records", "record",
     "the import left out {} of context switches; kreel follows tasks by the event sched:sched_switch"},
    {"import.unknown_records", "record", "the import left out {} of kinds that it does not use"},
    {"import.no_command_line", "",
     "the perf.data lacks the command line of 'perf record', so any filter or cgroup that was used is "
     "unknown"},
    {"import.unknown_scope", "",
     "the perf.data does not say whose events were recorded, so it is taken to cover only the tasks in it"},
    {"import.controlled", "",
     "perf ran with --control and may have been paused; a perf.data does not say when, so no gap shows it"},
    {"import.no_build_ids", "",
     "the perf.data has no build ids, so user functions cannot be named; record with "
     "'perf record --buildid-mmap', or run 'perf inject -b' on the recorded machine"},
    {"import.no_kernel_names", "",
     "a perf.data holds no names of kernel functions; they come from 'kreel import --kallsyms FILE', or from "
     "the recorded kernel's vmlinux with --symbols"},
    {"import.no_kernel_place", "",
     "the perf.data does not say where the kernel was loaded, so its functions cannot be named; record as "
     "root"},
}};

std::string field_names(uint64_t bits) {
  constexpr std::pair<uint64_t, std::string_view> kNames[] = {
      {PERF_SAMPLE_READ, "counter values"},
      {PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR, "registers"},
      {PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "weights"},
      {PERF_SAMPLE_DATA_SRC, "data sources"},
      {PERF_SAMPLE_TRANSACTION, "transactions"},
      {PERF_SAMPLE_PHYS_ADDR, "physical addresses"},
      {PERF_SAMPLE_AUX, "AUX data"},
      {PERF_SAMPLE_CGROUP, "cgroups"},
      {PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE, "page sizes"}};
  std::vector<std::string> names;
  for (const auto& [mask, name] : kNames) {
    if ((bits & mask) != 0) names.emplace_back(name);
    bits &= ~mask;
  }
  if (bits != 0) names.push_back(fmt::format("newer ones ({:#x})", bits));
  return join(names, ", ");
}

std::string in_words(Shortfall kind, uint64_t count) {
  const Wording& wording = kWordings[static_cast<size_t>(kind)];
  return fmt::format(fmt::runtime(wording.text), kind == Shortfall::extra_fields
                                                     ? field_names(count)
                                                     : format_count(count, wording.noun));
}

}  // namespace

void Shortfalls::store_in(Properties& settings) const {
  for (size_t i = 0; i < kShortfalls; ++i) {
    if (counts_[i] > 0) settings.set(kWordings[i].setting, std::to_string(counts_[i]));
  }
}

Shortfalls Shortfalls::of(const Properties& settings) {
  Shortfalls found;
  for (size_t i = 0; i < kShortfalls; ++i)
    found.counts_[i] = to_integer<uint64_t>(settings.get(kWordings[i].setting).value_or("")).value_or(0);
  return found;
}

bool Shortfalls::has_damage() const {
  return (*this)[Shortfall::unreadable_bytes] > 0 || (*this)[Shortfall::unreadable_records] > 0 ||
         (*this)[Shortfall::unreadable_sections] > 0;
}

std::string missing_formats_advice(const Properties& settings) {
  const uint64_t count = Shortfalls::of(settings)[Shortfall::no_formats];
  return count > 0 ? in_words(Shortfall::no_formats, count) + "\n" : "";
}

void add_import_warnings(const Properties& settings, Warnings& warnings) {
  const Shortfalls shortfalls = Shortfalls::of(settings);
  for (uint8_t i = 0; i < kShortfalls; ++i) {
    const uint64_t count = shortfalls[Shortfall{i}];
    if (count > 0) warnings.push_back({WarningCode::imported, in_words(Shortfall{i}, count)});
  }
}

}  // namespace kreel::analyzer::perf_data
