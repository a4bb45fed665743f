#include "analyzer/models/time/rivals.h"

#include <fmt/core.h>

#include "analyzer/models/disks/block_request.h"
#include "analyzer/replay/partial_recording.h"
#include "analyzer/results/finding.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/model/cgroup.h"

namespace kreel::analyzer {

namespace {

using namespace std::chrono_literals;

// A sampled wait does not say which CPU it was for. That is known only for a thread that keeps to one.
Cpu usual_cpu(const Account& account) {
  Tally<Cpu> cpus;
  for (const Booking& one : account.bookings) cpus.add(one.cpu, one.cpu != Cpu::none ? one.time : 0);
  return !cpus.empty() && cpus.ranked(1).front().amount >= 0.7 * cpus.total() ? cpus.top() : Cpu::none;
}

}  // namespace

std::string DiskLoad::speed_text() const {
  return requests > 0 ? format_duration(to_duration(latency_ns())) + " for each request"
                      : "no request completed";
}

bool is_kernel_worker(const Account& account) {
  return std::ranges::any_of(
      std::array{"kworker/", "ksoftirqd/", "jbd2/", "kswapd", "kcompactd", "khugepaged", "rcu_"},
      [&](const char* start) { return account.task.comm.view().starts_with(start); });
}

std::string describe(const Account& account, bool with_cgroup) {
  if (account.is_pool) return fmt::format("short tasks named {}", account.task.comm.view());
  const Cgroup* cgroup = with_cgroup ? account.task.cgroup : nullptr;
  return name_and_tid(account.task) +
         (cgroup != nullptr && cgroup->path() != "/" ? " in " + cgroup->name() : "");
}

Rivals::Rivals(Replay& replay) : model_(replay.model<TimeModel>()) {
  constexpr size_t kMostEntries = 1 << 18;
  constexpr double kSector = 512;
  const EventType* type = find_unfiltered(replay.info(), "block:block_bio_queue", {"dev", "nr_sector"});
  if (type == nullptr) return;
  const Field *device = type->find_integer("dev"), *sectors = type->find_integer("nr_sector");
  replay.on(*type, {device, sectors}, [this, device, sectors](const Event& event) {
    if (bytes_.size() == kMostEntries) bytes_.erase(bytes_.begin());
    bytes_[{std::chrono::floor<std::chrono::seconds>(event.time),
            static_cast<uint32_t>(event.record.integer(*device)), event.task->tid}] +=
        kSector * static_cast<double>(event.record.integer(*sectors));
  });
}

Tally<const Account*> Rivals::cpu_users(std::span<const TimePart> waits) const {
  std::map<Cpu, std::vector<TimePart>> by_cpu;
  std::map<const Account*, Cpu> usual;
  for (const TimePart& wait : waits) {
    if (wait.cpu == Cpu::none && !usual.contains(wait.account))
      usual[wait.account] = usual_cpu(*wait.account);
    by_cpu[wait.cpu != Cpu::none ? wait.cpu : usual.at(wait.account)].push_back(wait);
  }
  std::map<Cpu, TimeWeights> weights;
  for (const auto& [cpu, parts] : by_cpu) weights.emplace(cpu, weights_of(parts));
  const TimeRange extent = weights_of(waits).extent();
  const auto cpus = static_cast<double>(std::max<size_t>(model_.replay().info().cpus.size(), 1));
  const auto anywhere = weights.find(Cpu::none);
  Tally<const Account*> users;
  for (const Account& account : model_.accounts()) {
    // Spans and samples show the same time twice, and each may be missing for some of it.
    std::array<double, 3> by_basis{};
    const auto add = [&](const Booking& run) {
      if (run.state != TaskState::running || !extent.touches(run.range.begin, run.range.end)) return;
      const auto here = run.cpu != Cpu::none ? weights.find(run.cpu) : weights.end();
      if (here != weights.end()) by_basis[raw(run.basis)] += run.density() * here->second.over(run.range);
      if (anywhere != weights.end())
        by_basis[raw(run.basis)] += run.density() * anywhere->second.over(run.range) / cpus;
    };
    std::ranges::for_each(account.bookings, add);
    if (account.open) add(*account.open);
    if (waits.empty() || &account != waits.front().account || waits.front().account != waits.back().account)
      users.add(&account, std::max(by_basis[raw(Basis::span)], by_basis[raw(Basis::sample)]));
  }
  return users;
}

std::optional<DiskLoad> Rivals::busiest_disk(TimeRange range) const {
  constexpr std::string_view kWaited = ".wait_ns";
  const CounterHistory& counters = model_.counters();
  std::optional<DiskLoad> busiest;
  for (const CounterSeries* series : counters.with_prefix("disk.")) {
    const std::string_view name = series->counter.own_name();
    if (!name.ends_with(kWaited)) continue;
    DiskLoad load{std::string(name.substr(0, name.size() - kWaited.size()))};
    const auto of = [&](std::string_view figure) {
      return counters.increase(fmt::format("disk.{}.{}", load.name, figure), range);
    };
    load.requests = of("reads_total") + of("writes_total");
    load.bytes = of("read_bytes_total") + of("written_bytes_total");
    load.busy_ns = of("busy_ns");
    load.waited_ns = of("wait_ns");
    const auto weight = [](const DiskLoad& one) {
      return std::max(one.waited_ns, one.busy_ns) + one.requests;
    };
    if (weight(load) > (busiest ? weight(*busiest) : 0)) busiest = load;
  }
  return busiest;
}

Tally<const Account*> Rivals::disk_users(const DiskLoad& disk, TimeRange range) const {
  const Properties& settings = model_.replay().info().settings;
  Tally<const Account*> users;
  const auto is_program = [](const Account* account) {
    return account != nullptr && !is_kernel_worker(*account);
  };
  double all = 0;
  for (auto entry = bytes_.lower_bound({range.begin - 1s});
       entry != bytes_.end() && entry->first.second < range.end; ++entry) {
    // A partition's name begins with its disk's. A disk that was added during the recording has no name.
    const auto name = settings.get("block.device." + device_number(entry->first.device));
    if (name && !name->starts_with(disk.name)) continue;
    all += entry->second;
    if (const Account* account = model_.ledger().book().find(entry->first.tid); is_program(account))
      users.add(account, entry->second);
  }
  // The kernel's threads write back what programs have dirtied. Those programs show in their waits.
  if (users.total() > all / 2) return users;
  users = {};
  const TimeWeights weights(range);
  double in_journal = 0;
  for (const Account& account : model_.accounts()) {
    const bool may_have_waited =
        account.open || std::ranges::count(account.bookings, TaskState::blocked, &Booking::state) > 0;
    if (!is_program(&account) || !may_have_waited) continue;
    for (const TimePart& part : model_.parts(account, weights)) {
      if (part.kind == TimeKind::writeback || part.kind == TimeKind::disk ||
          part.kind == TimeKind::page_fault)
        users.add(&account, part.kind == TimeKind::writeback ? 4 * part.time : part.time);
      if (part.kind == TimeKind::journal) in_journal += part.time;
    }
  }
  // Both the writer that fills a journal and its victims wait for it. If most waits are of that kind, the
  // few others do not show who loads the disk.
  if (users.total() < std::min(in_journal, nanoseconds_in(range) / 2)) return {};
  return users;
}

std::string Rivals::describe_process(Pid pid) const {
  const Account* account = model_.ledger().book().find(Tid{raw(pid)});
  return account != nullptr ? describe(*account, true) : fmt::format("process {}", raw(pid));
}

std::vector<std::string> Rivals::growers(TimeRange range) const {
  constexpr double kLeastGrowth = 16 << 20;
  const TimeRange lately{std::max(range.begin - 10min, Time{}), range.end + 1s};
  Tally<std::pair<int32_t, int64_t>> growth;
  for (const CounterSeries* series : model_.counters().with_prefix("processes.")) {
    const std::string_view name = series->counter.own_name();
    const auto pid = to_integer<int32_t>(name.substr(0, name.find('.')));
    if (!pid || !name.ends_with(".resident_bytes") || series->last.time < range.begin - 30s) continue;
    const Account* account = model_.ledger().book().find(Tid{*pid});
    const bool is_new = account != nullptr && account->task.birth > lately.begin;
    // Within a budget, it can take a few seconds until a new process is first read.
    if (series->first.time > lately.end + (is_new && account->task.birth < range.end ? 5s : 0s)) continue;
    int64_t peak = CounterHistory::level(*series, range.begin);
    for (const CounterPoint& point : series->points) {
      if (point.time >= range.begin && point.time <= lately.end) peak = std::max(peak, point.value);
    }
    const auto grown =
        static_cast<double>(peak - (is_new ? 0 : CounterHistory::level(*series, lately.begin)));
    if (grown >= kLeastGrowth) growth.add({*pid, peak}, grown);
  }
  std::vector<std::string> texts;
  for (const auto& [process, grown] : growth.ranked(3, 0.1)) {
    texts.push_back(fmt::format("{} grew by {} to {}", describe_process(Pid{process.first}),
                                format_size(static_cast<uint64_t>(grown)),
                                format_size(static_cast<uint64_t>(process.second))));
  }
  return texts;
}

}  // namespace kreel::analyzer
