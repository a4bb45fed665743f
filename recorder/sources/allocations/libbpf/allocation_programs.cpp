#include <unistd.h>

#include <cstring>

#include "format/model/allocation_events.h"
#include "recorder/perf/ring.h"
#include "recorder/sources/allocations/allocation_follower.h"
#include "recorder/sources/allocations_abi.h"
#include "recorder/sources/bpf/libbpf/own_object.h"

namespace kreel::recorder {
namespace {

class AllocationPrograms final : public AllocationFollower {
 public:
  explicit AllocationPrograms(std::shared_ptr<OwnPrograms> programs) : programs_(std::move(programs)) {}

  std::vector<PlannedEvent> plan_events(EventUse use) override {
    std::vector<PlannedEvent> events{
        programs_->plan(allocation_events::make_alloc_type(), "alloc_output",
                        {place_of(offsetof(AllocRecord, address), sizeof(uint64_t)),
                         place_of(offsetof(AllocRecord, call_site), sizeof(uint64_t)),
                         place_of(offsetof(AllocRecord, bytes), sizeof(uint32_t)),
                         place_of(offsetof(AllocRecord, requested), sizeof(uint32_t)),
                         place_of(offsetof(AllocRecord, count), sizeof(uint32_t)),
                         place_of(offsetof(AllocRecord, name), sizeof(CacheName))}),
        programs_->plan(allocation_events::make_free_type(), "free_output",
                        {place_of(offsetof(FreeRecord, address), sizeof(uint64_t)),
                         place_of(offsetof(FreeRecord, is_inferred), sizeof(uint32_t))})};
    events[0].type.attributes.set("stack");
    events[0].attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    events[0].attr.exclude_callchain_user = 1;
    for (PlannedEvent& event : events) {
      event.use = use;
      if (is_for_bursts(use)) event.type.attributes.set(kBurstAttribute, "kmemleak");
    }
    if (programs_->choice().hidden_frees != HiddenFrees::unseen)
      events[1].type.attributes.set("hidden-frees");
    return events;
  }

  // The programs stay idle until all are attached, so no object is followed whose free could be missed.
  void start(const AllocationChoice& choice) override {
    detach();
    if (choice.most_kmalloc > 0) attach("kreel_kmalloc", "kreel_kfree");
    if (choice.caches) attach("kreel_cache_alloc", "kreel_cache_free");
    if (choice.pages) attach("kreel_page_alloc", "kreel_page_free");
    if (choice.percpu) attach("kreel_percpu_alloc", "kreel_percpu_free");
    const HiddenFrees hidden = programs_->choice().hidden_frees;
    if (hidden == HiddenFrees::by_fentry) attach("kreel_rcu_free", "kreel_bulk_free");
    if (hidden == HiddenFrees::by_arm64_kprobe) attach("kreel_rcu_probe", "kreel_bulk_probe");
    AllocationSettings settings{.run = run_ = run_ % UINT8_MAX + 1,
                                .one_in = choice.one_in,
                                .least_gap = static_cast<uint64_t>(choice.least_gap.count()),
                                .least_kmalloc = choice.least_kmalloc,
                                .most_kmalloc = choice.most_kmalloc,
                                .recorder_pid = getpid(),
                                .page_bytes = static_cast<uint32_t>(page_size()),
                                .cpus = static_cast<uint32_t>(libbpf_num_possible_cpus())};
    for (size_t i = 0; i < choice.cache_names.size() && choice.cache_names.size() <= kChosenCaches; ++i) {
      const std::string& name = choice.cache_names[i];
      std::memcpy(&settings.caches[settings.chosen_caches++], name.data(),
                  std::min(name.size(), sizeof(CacheName) - 1));
    }
    programs_->write("alloc_settings", &settings);
  }

  void suspend() override {
    const AllocationSettings stopped{};
    programs_->write("alloc_settings", &stopped);
  }

  void detach() override {
    if (links_.empty()) return;
    suspend();
    links_.clear();
  }

  Counts counts() const override {
    Counts sum;
    for (const AllocationCounts& one : programs_->by_cpu<AllocationCounts>("alloc_counts")) {
      sum.calls.push_back(one.calls);
      sum.untracked += one.untracked;
    }
    return sum;
  }

 private:
  void attach(const char* first, const char* second) {
    for (const char* name : {first, second}) {
      if (links_.emplace_back(programs_->attach(name)) != nullptr) continue;
      const SystemError error("cannot attach the programs that follow allocations");
      links_.clear();
      throw Error(error.what());
    }
  }

  const std::shared_ptr<OwnPrograms> programs_;
  std::vector<OwnPrograms::Link> links_;
  uint32_t run_ = 0;
};

}  // namespace

std::unique_ptr<AllocationFollower> AllocationFollower::make(const std::shared_ptr<OwnPrograms>& programs) {
  return std::make_unique<AllocationPrograms>(programs);
}

}  // namespace kreel::recorder
