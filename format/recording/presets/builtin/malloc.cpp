#include <fmt/core.h>

#include "format/base/error.h"
#include "format/recording/presets/preset.h"
#include "format/recording/presets/probe_arguments.h"

namespace kreel {
namespace {

struct Allocator {
  std::string_view function;
  std::string_view arguments;  // {0} and {1} stand for the registers of the first two arguments
};

// reallocarray, strdup and operator new call these.
constexpr Allocator kAllocators[] = {{"malloc", "size={0}"},           {"calloc", "count={0}, size={1}"},
                                     {"realloc", "ptr={0}, size={1}"}, {"memalign", "size={1}"},
                                     {"aligned_alloc", "size={1}"},    {"valloc", "size={0}"},
                                     {"pvalloc", "size={0}"}};

class MallocPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    return {{"--allocator", "FILE", "The library or program that has malloc (default: the C library)",
             store(binary_)}};
  }

  PresetPlan plan(Machine& machine) const override {
    if (!machine.has_uprobes())
      throw Error("the malloc preset needs uprobes: run as root, on a kernel with CONFIG_UPROBE_EVENTS");
    const auto first = argument_register(machine.architecture(), 0),
               second = argument_register(machine.architecture(), 1);
    if (!first || !second) {
      throw Error("the malloc preset does not know the registers of " + machine.architecture() +
                  "; give the probes with --alloc and --free");
    }
    const auto binary = binary_ ? binary_ : machine.libc_path();
    if (!binary) throw Error("the process maps no C library; name the file that has malloc with --allocator");
    if (!machine.has_function(*binary, "malloc") || !machine.has_function(*binary, "free")) {
      throw Error(*binary + " has no malloc and free; name the file that has them with --allocator");
    }

    PresetPlan plan;
    for (const auto& [function, arguments] : kAllocators) {
      if (!machine.has_function(*binary, function)) continue;
      plan.follow(fmt::format("uprobe:{}@\"{}\"({})", function, *binary,
                              fmt::format(fmt::runtime(arguments), *first, *second)));
      plan.follow(fmt::format("uretprobe:{}@\"{}\"(ptr=$retval)//stack/role=alloc/", function, *binary));
    }
    // A probe cannot read the address that posix_memalign stores, so the analysis only counts the calls.
    if (machine.has_function(*binary, "posix_memalign"))
      plan.follow(fmt::format("uprobe:posix_memalign@\"{}\"", *binary));
    plan.follow(fmt::format("uprobe:free@\"{}\"(ptr={})/ptr != 0/role=free/", *binary, *first));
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
