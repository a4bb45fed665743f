#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <unistd.h>

#include "format/model/wait_events.h"
#include "recorder/machine/clock.h"
#include "recorder/sources/bpf/libbpf/own_object.h"
#include "recorder/sources/long_waits_abi.h"
#include "recorder/sources/waits/long_waits.h"

namespace kreel::recorder {
namespace {

using Link = OwnPrograms::Link;

std::optional<LockOwner> ask_for_owner(const std::shared_ptr<UniqueFd>& program, Tid waiter) {
  using enum thread_notes::Lock;
  const auto argument = static_cast<uint64_t>(raw(waiter));
  bpf_test_run_opts run{.sz = sizeof run, .ctx_in = &argument, .ctx_size_in = sizeof argument};
  if (bpf_prog_test_run_opts(program->get(), &run) != 0 || (run.retval & kOwnerTidMask) == 0)
    return std::nullopt;
  const auto has = [&](LockAnswer bit) { return (run.retval & bit) != 0; };
  return LockOwner{Tid{static_cast<int32_t>(run.retval & kOwnerTidMask)},
                   has(kOwnsMutex)      ? mutex
                   : has(kOwnsMmapLock) ? mmap_lock
                                        : rwsem,
                   has(kOwnsShared)};
}

class LongWaitPrograms final : public LongWaits {
 public:
  explicit LongWaitPrograms(std::shared_ptr<OwnPrograms> programs) : programs_(std::move(programs)) {
    if (programs_->choice().locks) acquired_link_ = programs_->attach("kreel_acquired");
    if (acquired_link_) lock_link_ = programs_->attach("kreel_contention");
  }

  KernelLockOwners lock_owners() const override {
    if (lock_link_ == nullptr) return nullptr;
    const int copy = fcntl(bpf_program__fd(programs_->program("kreel_owner")), F_DUPFD_CLOEXEC, 0);
    return std::bind_front(ask_for_owner, std::make_shared<UniqueFd>(copy));
  }

  std::vector<PlannedEvent> plan_events() override {
    PlannedEvent waits = plan(wait_events::make_long_wait_type(), "wait_output",
                              {place_of(offsetof(LongWaitRecord, state), sizeof(uint32_t)),
                               place_of(offsetof(LongWaitRecord, flags), sizeof(uint32_t)),
                               place_of(offsetof(LongWaitRecord, duration), sizeof(uint64_t))});
    waits.is_about_other_task = true;
    PlannedEvent wakeups = plan(wait_events::make_long_wakeup_type(), "wakeup_output",
                                {place_of(offsetof(LongWaitRecord, tid), sizeof(uint32_t))});
    wakeups.attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    return {waits, wakeups};
  }

  // The program for switches must not run without the one for wakeups, or a sleep would look like a wait for
  // a CPU. So both stay idle until the settings say when they were attached.
  void set_attached(bool attached) override {
    if (attached && settings_.attached != 0) return;
    suspend();
    links_.clear();
    if (!attached) return;
    const int spare_slots = programs_->map("spare_slots");
    for (uint32_t tid = 0; bpf_map_get_next_key(spare_slots, nullptr, &tid) == 0;)
      bpf_map_delete_elem(spare_slots, &tid);
    for (const char* name : {"kreel_waking", "kreel_switch"}) {
      if (links_.emplace_back(programs_->attach(name)) == nullptr) {
        const SystemError error("cannot attach the programs for long waits");
        links_.clear();
        throw Error(error.what());
      }
    }
    change_settings(
        [](LongWaitSettings& settings) { settings.attached = static_cast<uint64_t>(to_ns(now())); });
  }

  void suspend() override {
    change_settings([](LongWaitSettings& settings) { settings.attached = 0; });
  }

  void configure(WaitThresholds thresholds, Time quiet_from) override {
    change_settings([&](LongWaitSettings& settings) {
      settings.shortest_sleep = static_cast<uint64_t>(thresholds.sleep.count());
      settings.shortest_wait = static_cast<uint64_t>(thresholds.wait.count());
      settings.quiet_from = static_cast<uint64_t>(to_ns(quiet_from));
    });
  }

  Counts counts() const override {
    Counts sum;
    for (const LongWaitCounts& one : programs_->by_cpu<LongWaitCounts>("counts")) {
      sum.switches.push_back(one.switches);
      sum.sleeps += one.sleeps;
      sum.waits += one.waits;
      sum.untracked += one.untracked;
      sum.contentions += one.contentions;
    }
    return sum;
  }

 private:
  PlannedEvent plan(EventType type, const char* output, std::vector<FieldPlace> places) const {
    type.attributes.set("stack");
    PlannedEvent event = programs_->plan(std::move(type), output, std::move(places));
    event.use = EventUse::long_waits;
    return event;
  }

  void change_settings(const auto& change) {
    change(settings_);
    programs_->write("settings", &settings_);
  }

  const std::shared_ptr<OwnPrograms> programs_;
  std::vector<Link> links_;
  Link acquired_link_{nullptr, bpf_link__destroy}, lock_link_{nullptr, bpf_link__destroy};
  LongWaitSettings settings_{.recorder_pid = getpid()};
};

}  // namespace

std::unique_ptr<LongWaits> LongWaits::make(const std::shared_ptr<OwnPrograms>& programs) {
  return std::make_unique<LongWaitPrograms>(programs);
}

}  // namespace kreel::recorder
