// A preset names the events that an analysis needs. To add one, add a file NAME.cpp to builtin/ that defines
// `void add_NAME_preset(std::vector<PresetEntry>&)`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/base/options.h"
#include "format/base/time.h"
#include "format/model/properties.h"
#include "format/system/kernel/kernel_version.h"

namespace kreel {

struct SlabCache {
  std::string name;
  uint64_t object_bytes = 0;  // including padding, like the tracepoints' field bytes_alloc
};

// The processor as x86's CPUID identifies it. Raw event codes depend on the model.
struct Processor {
  std::string vendor;  // "GenuineIntel"; empty on other architectures
  uint32_t family = 0;
  uint32_t model = 0;

  bool is_zen() const { return (vendor == "AuthenticAMD" || vendor == "HygonGenuine") && family >= 0x17; }
};

// What a preset may ask about the machine to be recorded, and about the request.
class Machine {
 public:
  virtual ~Machine() = default;

  // A tracepoint ("kmem:kmalloc"), or a counter that can be sampled ("cycles").
  virtual bool has_event(std::string_view name) = 0;
  virtual bool has_field(std::string_view tracepoint, std::string_view field) = 0;
  virtual bool has_kprobes() = 0;
  virtual bool has_uprobes() = 0;
  bool has_hardware_counters() { return has_event("cycles"); }
  virtual KernelVersion kernel_version() = 0;
  // As uname gives it.
  virtual std::string architecture() = 0;
  virtual Processor processor() = 0;
  // The address of a kernel function. Nothing if it does not exist, or if the kernel hides its addresses.
  virtual std::optional<uint64_t> symbol_address(std::string_view name) = 0;
  // As /proc/slabinfo lists them; none if it cannot be read.
  virtual std::vector<SlabCache> slab_caches() { return {}; }
  // A path to the C library that the target uses; without a target process, the system's.
  virtual std::optional<std::string> libc_path() = 0;
  // Whether a probe can be put on this function of a program or library.
  virtual bool has_function(const std::string& binary, std::string_view name) = 0;

  // Whether only some tasks are recorded: a command, -p, -t or -G.
  virtual bool has_target() = 0;
  // What -F asked for.
  virtual std::optional<uint64_t> frequency() = 0;
};

// Decides when the recorder may turn an event off to stay within --max-overhead. An event that is selected
// twice gets the earlier of the two values.
enum class EventUse : uint8_t {
  floor,       // never
  named,       // the user asked for it: only if the user also gave --max-overhead
  detail,      // below the level `full`
  long_waits,  // never, but only its BPF programs produce it
  side_band,   // the kernel's records of tasks and mappings: while a storm of them would exceed the budget
  disk_burst,  // always, except in a burst of that kind
  network_burst,
};
inline constexpr size_t kEventUses = 7;

constexpr bool is_for_bursts(EventUse use) { return use >= EventUse::disk_burst; }

struct PresetEvent {
  std::string selector;
  // Record all tasks on all CPUs, regardless of the target: any task may free an object or wake another.
  bool whole_machine = false;
  EventUse use = EventUse::named;
};

struct PresetPlan {
  std::vector<PresetEvent> events;
  Properties settings;                // for TraceInfo::settings
  std::vector<std::string> includes;  // other presets
  // Presets whose events get another use than `named`. One for bursts is left out if it cannot work here.
  std::vector<std::pair<std::string, EventUse>> adaptive;
  std::vector<std::string> warnings;
  bool task_states = false;  // write Note::task_state
  bool counters = false;     // write Note::counter
  // Selectors of events that are counted, and read at each interval, in place of being sampled.
  std::vector<std::string> counted;
  std::optional<Duration> count_interval;

  // follow() records an event for the target only, and widen() for the whole machine.
  void follow(std::string selector) { events.push_back({std::move(selector)}); }
  void widen(std::string selector) { events.push_back({std::move(selector), true}); }
};

// Several presets may declare an option with the same names. Each of them then receives its values.
struct PresetOption {
  std::string names;
  std::string value_name;  // empty for a flag, whose setter gets ""
  std::string help;
  Options::Setter set;
};

class Preset {
 public:
  virtual ~Preset() = default;
  virtual std::vector<PresetOption> options() { return {}; }
  // Throws an Error if the preset cannot work at all on this machine.
  virtual PresetPlan plan(Machine& machine) const = 0;
};

struct PresetEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Preset> preset;
};

std::vector<PresetEntry> all_presets();

}  // namespace kreel
