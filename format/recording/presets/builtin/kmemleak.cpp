#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/presets/preset.h"
#include "format/recording/presets/probe_arguments.h"
#include "format/recording/selectors/filter_text.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

struct SizeRange {
  uint64_t least = 0;
  std::optional<uint64_t> most;

  std::string filter(std::string_view field) const {
    if (most == least) return fmt::format("{} == {}", field, least);
    return fmt::format("{} >= {}", field, least) + (most ? fmt::format(" && {} <= {}", field, *most) : "");
  }
};

// "192", "1K-4K", "4K-" or "-64".
SizeRange parse_size_range(std::string_view text) {
  const size_t dash = text.find('-');
  if (dash == std::string_view::npos) return {parse_size(text), parse_size(text)};
  SizeRange range;
  if (dash > 0) range.least = parse_size(text.substr(0, dash));
  if (dash + 1 < text.size()) range.most = parse_size(text.substr(dash + 1));
  if (text == "-" || range.most.value_or(range.least) < range.least) {
    throw UsageError("expected a range such as 192, 1K-4K, 4K- or -64, with the smaller size first");
  }
  return range;
}

uint64_t parse_sample(std::string_view text) {
  constexpr uint64_t kSparsest = 65536;
  const uint64_t one_in = text.starts_with("1/") ? to_integer<uint64_t>(text.substr(2)).value_or(0) : 0;
  if (!std::has_single_bit(one_in) || one_in > kSparsest) {
    throw UsageError(
        fmt::format("expected 1/N, where N is a power of two up to {}, such as 1/16", kSparsest));
  }
  return one_in;
}

struct Request {
  std::vector<EventSelector> allocs, frees;
  uint64_t one_in = 1;
  std::optional<SizeRange> size;
  std::optional<std::string> cache;
  bool pages = false;
  bool no_probes = false;
};

EventSelector event(std::string_view text) { return parse_selector(text).front(); }

// The analysis reads these terms back, to learn the sampling rate and that the frees match the allocations.
void add_filter_term(EventSelector& selector, const std::string& term) {
  selector.filter = join_filters(selector.filter, term);
}

class Planner {
 public:
  Planner(const Request& request, Machine& machine) : request_(request), machine_(machine) {}

  PresetPlan plan() {
    if (request_.cache && !request_.allocs.empty())
      throw UsageError("--cache and --alloc both choose the allocations; give one");
    const bool is_narrowed =
        request_.cache || request_.size || !request_.allocs.empty() || !request_.frees.empty();
    if (request_.one_in > 1 && !is_narrowed && !request_.no_probes && !machine_.has_target() &&
        machine_.can_follow_allocations()) {
      return {.followed = AllocationChoice{.most_kmalloc = UINT32_MAX,
                                           .caches = true,
                                           .pages = request_.pages,
                                           .percpu = true,
                                           .one_in = static_cast<uint32_t>(request_.one_in)}};
    }
    if (request_.cache) {
      add_cache(*request_.cache);
    } else if (request_.allocs.empty()) {
      add_slab_allocs("kmem:kmalloc", "");
      add_slab_allocs("kmem:kmem_cache_alloc", "");
      add_percpu_allocs();
    }
    if (request_.pages) add_alloc(event("kmem:mm_page_alloc"));
    for (const EventSelector& alloc : request_.allocs) add_alloc(alloc);
    for (const EventSelector& free : request_.frees) add_free(free);

    if (follows("kmem:kmalloc") || follows("kmem:kmem_cache_alloc")) add_slab_frees();
    if (follows("percpu:percpu_alloc_percpu")) add_free(event("percpu:percpu_free_percpu"));
    if (follows("kmem:mm_page_alloc")) {
      add_free(event("kmem:mm_page_free"));
      plan_.settings.set("page_size", std::to_string(page_size()));
    }
    if (!has_frees_) throw UsageError("--alloc needs --free, to name the events that free what it allocates");
    return std::move(plan_);
  }

 private:
  static uint64_t page_size() { return static_cast<uint64_t>(sysconf(_SC_PAGESIZE)); }
  static bool is_of_pages(const EventSelector& selector) {
    return selector.name.starts_with("kmem:mm_page_");
  }

  bool follows(std::string_view name) const {
    return std::ranges::any_of(allocs_, [&](const EventSelector& alloc) {
      return alloc.name.starts_with(name) || alloc.matches(name);
    });
  }

  std::optional<std::string> argument(size_t index) const {
    if (request_.no_probes || !machine_.has_kprobes()) return std::nullopt;
    return argument_register(machine_.architecture(), index).value_or(fmt::format("$arg{}", index + 1));
  }

  // Sets the `ptr` attribute, so that an event without an address field is refused now, and adds the filter
  // for --sample. The filter tests bits of the page number, because alignment makes lower bits zero.
  void keep_by_address(EventSelector& selector) const {
    const bool of_pages = is_of_pages(selector);
    if (!of_pages && !selector.attributes.has("ptr")) selector.attributes.set("ptr", "ptr");
    if (request_.one_in == 1) return;
    add_filter_term(selector, fmt::format("!({} & {:#x})", selector.attributes.get("ptr").value_or("pfn"),
                                          (request_.one_in - 1) << (of_pages ? 0 : 12)));
  }

  std::string size_filter(const EventSelector& alloc, const SizeRange& range) const {
    if (const auto field = alloc.attributes.get("size")) return range.filter(*field);
    if (is_of_pages(alloc)) {
      std::vector<std::string> orders{"order > 31"};
      for (unsigned order = 0; order < 16; ++order) {
        const uint64_t bytes = page_size() << order;
        if (bytes >= range.least && bytes <= range.most.value_or(bytes))
          orders.push_back(fmt::format("order == {}", order));
      }
      return join(orders, " || ");
    }
    if (!alloc.name.starts_with("kmem:")) return range.filter("size");
    // Match either size: users may know the size that the code requests, or the one in /proc/slabinfo.
    return fmt::format("({}) || ({})", range.filter("bytes_req"), range.filter("bytes_alloc"));
  }

  void add_alloc(EventSelector alloc) {
    keep_by_address(alloc);
    if (request_.size) add_filter_term(alloc, size_filter(alloc, *request_.size));
    alloc.attributes.set("stack");
    alloc.attributes.set("role", "alloc");
    plan_.follow(to_string(alloc));
    allocs_.push_back(std::move(alloc));
  }

  // Any task may free kernel memory, but uprobes and system calls free only their own process's memory.
  void add_free(EventSelector free) {
    if (std::ranges::count(frees_, free.name) > 0 && free.filter.empty()) return;
    if (free.filter.empty()) frees_.push_back(free.name);
    if (free.name == "kmem:kfree" && free.filter.empty()) add_filter_term(free, "ptr != 0");
    keep_by_address(free);
    free.attributes.set("role", "free");
    plan_.events.push_back({to_string(free), !free.is_uprobe() && !free.name.starts_with("syscalls:")});
    has_frees_ = true;
  }

  // Before Linux 6.1, allocations for a given NUMA node have events of their own.
  void add_slab_allocs(const std::string& name, const std::string& filter) {
    add_alloc(event(fmt::format("{}/{}/", name, filter)));
    if (machine_.has_event(name + "_node")) add_alloc(event(fmt::format("{}_node/{}/", name, filter)));
  }

  void add_percpu_allocs() {
    if (machine_.has_event("percpu:percpu_alloc_percpu"))
      return add_alloc(event("percpu:percpu_alloc_percpu"));
    const auto first = argument(0);
    // A return probe cannot know the size.
    if (!first || request_.size) return;
    add_alloc(event("kretprobe:pcpu_alloc(ptr=$retval)//optional/"));
    add_free(event(fmt::format("kprobe:free_percpu(ptr={})//optional/", *first)));
  }

  static bool is_kmalloc_cache(std::string_view cache) {
    return cache.find("kmalloc-") != std::string_view::npos;
  }

  // With CONFIG_SLAB_BUCKETS, some callers of kmalloc have their own set of caches, one for each kmalloc
  // size, such as msg_msg-8 to msg_msg-8k.
  static bool is_filled_by_kmalloc(const std::string& name, const std::vector<SlabCache>& caches) {
    const auto has_size = [&](std::string_view size) {
      return std::ranges::count(caches, name.substr(0, name.rfind('-') + 1).append(size), &SlabCache::name) >
             0;
    };
    return is_kmalloc_cache(name) || (has_size("96") && has_size("192") && has_size("8k"));
  }

  void add_cache(const std::string& name) {
    const std::vector<SlabCache> caches = machine_.slab_caches();
    const auto cache = std::ranges::find(caches, name, &SlabCache::name);
    std::vector<std::string> names;
    if (cache == caches.end()) {
      for (const SlabCache& other : caches) names.push_back(other.name);
      throw UsageError(fmt::format("/proc/slabinfo has no cache '{}' (it may be merged into another cache){}",
                                   name, did_you_mean(name, names)));
    }
    const bool is_kmalloc = is_filled_by_kmalloc(name, caches);
    if (!is_kmalloc && machine_.has_field("kmem:kmem_cache_alloc", "name")) {
      cache_filter_ = fmt::format("name == \"{}\"", name);
      return add_slab_allocs("kmem:kmem_cache_alloc", cache_filter_);
    }
    add_slab_allocs(is_kmalloc ? "kmem:kmalloc" : "kmem:kmem_cache_alloc",
                    fmt::format("bytes_alloc == {}", cache->object_bytes));
    for (const SlabCache& other : caches) {
      const bool is_alike =
          other.object_bytes == cache->object_bytes && is_filled_by_kmalloc(other.name, caches) == is_kmalloc;
      if (is_alike && !is_kmalloc_cache(name) && other.name != name) names.push_back(other.name);
    }
    if (names.empty()) return;
    plan_.warnings.push_back(
        "this kernel tells caches apart only by the size of their objects, so these are recorded too: " +
        join(names, ", "));
  }

  void add_slab_frees() {
    add_free(event("kmem:kfree"));
    add_free(event(fmt::format("kmem:kmem_cache_free/{}/", cache_filter_)));
    if (machine_.kernel_version() < KernelVersion{5, 16}) {
      plan_.warnings.emplace_back(
          "before Linux 5.16, another CPU can reuse a slab object before its free is traced; its function is "
          "then listed as uncertain, even if it leaks");
    }
    const auto first = argument(0), second = argument(1), third = argument(2);
    if (!first || !second || !third) return;
    // These frees have no tracepoint. --sample cannot filter them: a filter cannot subtract or test an array.
    const std::string_view rcu =
        machine_.kernel_version() >= KernelVersion{5, 9} || machine_.symbol_address("kvfree_call_rcu")
            ? "kvfree_call_rcu"
            : "kfree_call_rcu";
    plan_.widen(fmt::format("kprobe:{}(head={}, object={})//role=free/optional/", rcu, *first, *second));
    plan_.widen(
        fmt::format("kprobe:kmem_cache_free_bulk(count={}, objects=+0({}):x{}[64])//role=free/optional/",
                    *second, *third, 8 * sizeof(void*)));
  }

  const Request& request_;
  Machine& machine_;
  PresetPlan plan_;
  std::vector<EventSelector> allocs_;
  std::vector<std::string> frees_;  // the free events that were already added without a filter
  std::string cache_filter_;
  bool has_frees_ = false;
};

Options::Setter collect_events(std::vector<EventSelector>& target) {
  return [&target](std::string_view text) {
    std::ranges::move(parse_selector(text), std::back_inserter(target));
  };
}

class KmemleakPreset final : public Preset {
 public:
  std::vector<PresetOption> options() override {
    return {
        {"--alloc", "SELECTOR", "Record these allocations in place of the kernel's own",
         collect_events(request_.allocs)},
        {"--free", "SELECTOR", "Record these frees too", collect_events(request_.frees)},
        {"--sample", "1/N", "Record 1 in N allocations (N is a power of two); totals become estimates",
         store(request_.one_in, parse_sample)},
        {"--size", "RANGE", "Only allocations of this size: 192, 1K-4K or 4K-",
         store(request_.size, parse_size_range)},
        {"--cache", "NAME", "Only this slab cache, as named in /proc/slabinfo", store(request_.cache)},
        {"--pages", "", "Record page allocations too", [this](std::string_view) { request_.pages = true; }},
        {"--no-probes", "", "Do not use kprobes; this misses kfree_rcu and bulk frees",
         [this](std::string_view) { request_.no_probes = true; }}};
  }

  PresetPlan plan(Machine& machine) const override { return Planner(request_, machine).plan(); }

 private:
  Request request_;
};

}  // namespace

void add_kmemleak_preset(std::vector<PresetEntry>& all) {
  all.push_back({"kmemleak", "Kernel allocations with stacks, and all frees, for kmemleak",
                 std::make_unique<KmemleakPreset>()});
}

}  // namespace kreel
