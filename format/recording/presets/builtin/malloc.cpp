#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/recording/presets/allocator_functions.h"
#include "format/recording/presets/preset.h"
#include "format/recording/presets/probe_arguments.h"

namespace kreel {
namespace {

using Kind = AllocatorFunction::Kind;

// Plans the probes in one file. The analysis knows what each does by the names of its fields.
class FileProbes {
 public:
  FileProbes(Machine& machine, std::string binary, PresetPlan& plan)
      : machine_(machine),
        architecture_(machine.architecture()),
        binary_(std::move(binary)),
        plan_(plan),
        functions_(machine.functions(
            binary_, [](std::string_view name) { return find_allocator_function(name) != nullptr; })) {
    // A function can have several names. Prefer the one that kreel lists first, and then the shortest.
    std::ranges::sort(functions_, {}, [](const UserFunction& one) {
      return std::pair(find_allocator_function(one.name), one.name.size());
    });
  }

  bool is_allocator() const { return has("free") && (has("malloc") || has("mallocx")); }

  void add() {
    const bool has_heap = is_allocator();
    for (const UserFunction& function : functions_) {
      const AllocatorFunction& what = *find_allocator_function(function.name);
      const bool calls_another = what.kind == Kind::wraps || what.kind == Kind::throws;
      if ((has_heap || calls_another) && probed_.insert(function.offset).second)
        add(function, what, has_heap);
    }
  }

 private:
  bool has(std::string_view name) const {
    return std::ranges::any_of(
        functions_, [&](const UserFunction& one) { return find_allocator_function(one.name)->name == name; });
  }

  void probe(std::string_view kind, std::string_view place, const std::string& arguments,
             std::string_view rest = "") {
    plan_.follow(fmt::format("{}:{}@\"{}\"({}){}", kind, place, binary_, arguments, rest));
  }

  void add(const UserFunction& function, const AllocatorFunction& what, bool has_heap) {
    const auto argument = [&](size_t index) { return argument_register(architecture_, index).value_or(""); };
    std::string arguments = fmt::format(fmt::runtime(what.arguments), argument(0), argument(1), argument(2));
    if (what.kind == Kind::frees) return probe("uprobe", function.name, arguments, "/ptr != 0/role=free/");
    arguments +=
        fmt::format("{}frame={}", arguments.empty() ? "" : ", ", stack_pointer_register(architecture_));
    if (what.kind == Kind::returns || what.kind == Kind::maps) {
      probe("uprobe", function.name, arguments);
      return probe("uretprobe", function.name, "ptr=$retval", "//stack/role=alloc/");
    }
    if (what.name == "munmap") return probe("uprobe", function.name, arguments);
    const bool has_results = has_heap && (what.kind == Kind::throws || what.kind == Kind::stores);
    // Without its result, the call would be taken for the caller of the thread's next allocation.
    if (has_results && !add_results(function, what.kind) && what.kind == Kind::stores) return;
    // At a function's entry, its caller is on no chain of frame pointers yet.
    probe("uprobe", function.name,
          fmt::format("{}, return_address={}", arguments, return_address_place(architecture_)), "//stack/");
  }

  // A return probe would kill a program that catches bad_alloc, and could not read what posix_memalign
  // stores. So these probes are on the instructions that return or store the object. False if the code cannot
  // be followed.
  bool add_results(const UserFunction& function, Kind kind) {
    const FunctionBody body = machine_.follow_function(binary_, function.offset);
    const auto add_result = [&](uint64_t offset, const std::string& arguments) {
      if (results_.insert(offset).second)
        probe("uprobe", fmt::format("{:#x}", offset), arguments, "//role=alloc/");
    };
    if (body.returns.empty()) {
      add_once(plan_.warnings,
               fmt::format("cannot follow the code of {}, so operator new and posix_memalign may be missed",
                           binary_));
    } else if (kind == Kind::throws) {
      for (const uint64_t offset : body.returns)
        add_result(offset, architecture_ == "x86_64" ? "ptr=%ax, frame=%sp" : "ptr=%x0, frame=%sp");
    } else {
      for (const auto& [offset, value, address] : body.stores)
        add_result(offset, fmt::format("ptr={}, place={}", value, address));
    }
    return !body.returns.empty();
  }

  Machine& machine_;
  const std::string architecture_, binary_;
  PresetPlan& plan_;
  std::vector<UserFunction> functions_;
  std::set<uint64_t> probed_, results_;  // by offset
};

class MallocPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    return {{"--allocator", "FILE", "A library or program that has malloc, if the recorder does not find it",
             store(binary_)}};
  }

  PresetPlan plan(Machine& machine) const override {
    if (!machine.has_uprobes())
      throw Error("the malloc preset needs uprobes: run as root, on a kernel with CONFIG_UPROBE_EVENTS");
    if (!argument_register(machine.architecture(), 0)) {
      throw Error("the malloc preset does not know the registers of " + machine.architecture() +
                  "; give the probes with --alloc and --free");
    }
    PresetPlan plan{.counters = machine.has_target()};
    if (binary_ && !FileProbes(machine, *binary_, plan).is_allocator())
      throw Error(*binary_ + " has no malloc and free; name the file that has them with --allocator");
    for (const std::string& file : machine.program_files(binary_)) {
      FileProbes probes(machine, file, plan);
      probes.add();
      if (probes.is_allocator()) plan.allocator_files.push_back(file);
    }
    if (plan.allocator_files.empty())
      throw Error(
          "no file of the target has the symbols malloc and free; name the file that has them with "
          "--allocator");
    if (!machine.has_target()) {
      plan.warnings.emplace_back(
          "probing malloc slows every process on the machine; name one with -p or as a command");
    }
    return plan;
  }

 private:
  std::optional<std::string> binary_;
};

}  // namespace

void add_malloc_preset(std::vector<PresetEntry>& all) {
  all.push_back({"malloc", "A program's calls of malloc and free, with stacks, for kmemleak",
                 std::make_unique<MallocPreset>()});
}

}  // namespace kreel
