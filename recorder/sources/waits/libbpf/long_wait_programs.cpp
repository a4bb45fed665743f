#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <unistd.h>

#include "format/model/wait_events.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/host.h"
#include "recorder/perf/perf_event.h"
#include "recorder/sources/bpf/libbpf/bpf_object.h"
#include "recorder/sources/long_waits_abi.h"
#include "recorder/sources/waits/long_waits.h"

namespace kreel::recorder {

// The compiled long_waits.bpf.c. The build generates this function.
ByteSpan long_waits_object();

namespace {

using Link = std::unique_ptr<bpf_link, int (*)(bpf_link*)>;

constexpr uint32_t kOnlyKey = 0;

// The place in the raw data of a member at this offset in a LongWaitRecord.
constexpr FieldPlace place_of(size_t offset, uint32_t size) {
  return {static_cast<uint32_t>(offset - offsetof(LongWaitRecord, common)), size};
}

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
  explicit LongWaitPrograms(bool follows_locks)
      : object_("the programs for long waits", long_waits_object()) {
    for (const char* name : {"kreel_contention", "kreel_acquired", "kreel_owner"})
      bpf_program__set_autoload(program(name), follows_locks);
    object_.load();
    if (follows_locks) acquired_link_.reset(bpf_program__attach(program("kreel_acquired")));
    if (acquired_link_) lock_link_.reset(bpf_program__attach(program("kreel_contention")));
  }

  KernelLockOwners lock_owners() const override {
    if (lock_link_ == nullptr) return nullptr;
    const int copy = fcntl(bpf_program__fd(program("kreel_owner")), F_DUPFD_CLOEXEC, 0);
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
    const int spare_slots = map("spare_slots");
    for (uint32_t tid = 0; bpf_map_get_next_key(spare_slots, nullptr, &tid) == 0;)
      bpf_map_delete_elem(spare_slots, &tid);
    for (const char* name : {"kreel_waking", "kreel_switch"}) {
      bpf_link* link = bpf_program__attach(program(name));
      if (link == nullptr) {
        const SystemError error("cannot attach the programs for long waits");
        links_.clear();
        throw Error(error.what());
      }
      links_.emplace_back(link, bpf_link__destroy);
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
    std::vector<LongWaitCounts> by_cpu(possible_cpus_);
    bpf_map_lookup_elem(map("counts"), &kOnlyKey, by_cpu.data());
    Counts sum;
    for (const LongWaitCounts& one : by_cpu) {
      sum.switches.push_back(one.switches);
      sum.sleeps += one.sleeps;
      sum.waits += one.waits;
      sum.untracked += one.untracked;
      sum.contentions += one.contentions;
    }
    return sum;
  }

 private:
  bpf_program* program(const char* name) const {
    return bpf_object__find_program_by_name(object_.get(), name);
  }
  int map(const char* name) const { return bpf_object__find_map_fd_by_name(object_.get(), name); }

  PlannedEvent plan(EventType type, const char* output, std::vector<FieldPlace> places) const {
    type.whole_machine = true;
    type.attributes.set("stack");
    PlannedEvent event{.type = type,
                       .attr = base_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT),
                       .format = EventFormat{.type = type, .places = std::move(places)},
                       .in_recorder = true,
                       .use = EventUse::long_waits};
    event.attr.sample_type |= PERF_SAMPLE_RAW;
    event.on_open = [outputs = map(output)](Cpu cpu, int descriptor) {
      if (bpf_map_update_elem(outputs, &cpu, &descriptor, BPF_ANY) != 0)
        throw SystemError("cannot connect the programs for long waits to a ring buffer");
    };
    return event;
  }

  void change_settings(const auto& change) {
    change(settings_);
    bpf_map_update_elem(map("settings"), &kOnlyKey, &settings_, BPF_ANY);
  }

  BpfObject object_;
  const size_t possible_cpus_ = static_cast<size_t>(libbpf_num_possible_cpus());
  std::vector<Link> links_;
  Link acquired_link_{nullptr, bpf_link__destroy}, lock_link_{nullptr, bpf_link__destroy};
  LongWaitSettings settings_{.recorder_pid = getpid()};
};

}  // namespace

std::unique_ptr<LongWaits> LongWaits::load(bool follows_locks) {
  if (pid_namespace() != 0)
    throw Error("the recorder is in a pid namespace, whose ids the BPF programs do not see; use the host's");
  if (access("/sys/kernel/btf/vmlinux", R_OK) != 0)
    throw Error("this kernel has no /sys/kernel/btf/vmlinux; it needs CONFIG_DEBUG_INFO_BTF");
  return std::make_unique<LongWaitPrograms>(follows_locks);
}

}  // namespace kreel::recorder
