#include "analyzer/analyses/memory/growth.h"

#include <algorithm>
#include <array>

#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

struct HolderText {
  std::string_view key, words;
};

constexpr auto kHolderTexts = std::to_array<HolderText>({{"slab-cache", "the slab cache "},
                                                         {"slab", "slab memory"},
                                                         {"pages", "the kernel's unexplained pages"},
                                                         {"vmalloc", "vmalloc memory"},
                                                         {"percpu", "per-CPU memory"},
                                                         {"kernel-stacks", "the memory of kernel stacks"},
                                                         {"page-tables", "the memory of page tables"},
                                                         {"sockets", "the memory of socket buffers"},
                                                         {"tmpfs", "tmpfs and shared memory"},
                                                         {"dying-cgroups", "the number of dying cgroups"},
                                                         {"heap", "the heap of "},
                                                         {"descriptors", "the descriptors of "},
                                                         {"threads", "the threads of "}});
static_assert(kHolderTexts.size() == raw(Holder::threads) + 1);

}  // namespace

std::string_view to_string(Holder holder) { return kHolderTexts[raw(holder)].key; }

std::string describe(const Growth& growth) {
  return std::string(kHolderTexts[raw(growth.holder)].words) + growth.name;
}

std::string format_amount(const Growth& growth, double amount) {
  const auto whole = static_cast<uint64_t>(std::clamp(amount, 0.0, 1e18));
  return growth.is_in_bytes() ? format_size(whole) : format_count(whole);
}

}  // namespace kreel::analyzer
