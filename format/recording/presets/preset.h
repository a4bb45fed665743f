// A preset names the events that an analysis needs. To add one, add a file NAME.cpp to builtin/ that defines
// `void add_NAME_preset(std::vector<PresetEntry>&)`.
#pragma once

#include <cstdint>
#include <functional>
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

struct UserFunction {
  std::string name;
  uint64_t offset = 0;  // in its file
};

// Instructions that a call of a function can reach without making another call, by their offsets in the file.
struct FunctionBody {
  // Stores one register at the address in another. The registers are named as a probe fetches them.
  struct Store {
    uint64_t offset = 0;
    std::string_view value, address;
  };

  std::vector<uint64_t> returns;
  std::vector<Store> stores;
};

// Which of the kernel's allocations the recorder's BPF programs sample.
struct AllocationChoice {
  uint32_t least_kmalloc = 0, most_kmalloc = 0;  // by the size of their slab cache
  bool caches = false;
  std::vector<std::string> cache_names;  // empty for all
  bool pages = false;
  bool percpu = false;
  uint32_t one_in = 1;
  // If set, a call site's allocations are thinned further, to about one in this time on each CPU.
  Duration least_gap{};

  bool empty() const { return most_kmalloc == 0 && !caches && !pages && !percpu; }
  bool operator==(const AllocationChoice&) const = default;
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
  // Whether the recorder's BPF programs can sample the kernel's allocations.
  virtual bool can_follow_allocations() { return false; }

  // Paths to the programs and libraries that the target has mapped, or that the command will map. Without a
  // target, the system's C library. `extra` comes first, and no file comes twice.
  virtual std::vector<std::string> program_files(const std::optional<std::string>& /*extra*/) { return {}; }
  // The wanted ones of the functions that a program or library defines.
  virtual std::vector<UserFunction> functions(const std::string& /*binary*/,
                                              const std::function<bool(std::string_view)>& /*is_wanted*/) {
    return {};
  }
  // Empty if this machine's code cannot be followed.
  virtual FunctionBody follow_function(const std::string& /*binary*/, uint64_t /*offset*/) { return {}; }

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
  memory_burst,
};
inline constexpr size_t kEventUses = 8;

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
  std::optional<AllocationChoice> followed;  // for the whole recording
  // The files whose allocator is probed. The recorder warns if the target maps another.
  std::vector<std::string> allocator_files;

  // follow() records an event for the target only, and widen() for the whole machine.
  void follow(std::string selector) { events.emplace_back().selector = std::move(selector); }
  void widen(std::string selector) {
    follow(std::move(selector));
    events.back().whole_machine = true;
  }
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
