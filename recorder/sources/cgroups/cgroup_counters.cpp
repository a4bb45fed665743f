#include "recorder/sources/cgroups/cgroup_counters.h"

#include <absl/hash/hash.h>

#include <algorithm>

#include "format/model/cgroup.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/sources/cgroups/cgroup_figures.h"

namespace kreel::recorder {
namespace {

constexpr int kSlowRounds = 10;
// The most CPU time that one round may take. The first and the last get more, as increases count between
// them.
constexpr Duration kMostCredit = std::chrono::milliseconds(10), kCreditAtEnds = 4 * kMostCredit;
// Those two rounds read this many cgroups however slow the machine is.
constexpr size_t kLeastAtEnds = 8;
// A cgroup is busy if it runs, or is under pressure, for a twentieth of the time.
constexpr int kBusyPart = 20;

// The clock may itself be younger than the pause, just after a boot.
bool is_past(Time last, Duration pause, Time time) { return last == Time{} || time - last >= pause; }

int64_t sum_of(const CounterValues& values, const auto& is_wanted) {
  int64_t sum = 0;
  for (const auto& [name, value] : values.by_name())
    sum += is_wanted(name) ? std::min(value, INT64_MAX - sum) : 0;
  return sum;
}

}  // namespace

CgroupCounters::CgroupCounters(Options options) : options_(std::move(options)) {
  if (!options_.top.empty()) find_or_add(options_.top);
}

void CgroupCounters::note_active(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (noted_.size() < kMostCgroups) noted_.insert(path);
}

CgroupCounters::Known* CgroupCounters::find_or_add(const std::string& path) {
  if (table_.size() < kMostCgroups || table_.contains(path)) return &table_[path];
  ++omitted_;
  return nullptr;
}

// If the table is full, active cgroups take the places of idle ones.
void CgroupCounters::take_active() {
  std::unique_lock lock(mutex_);
  const absl::flat_hash_set<std::string> noted = std::exchange(noted_, {});
  lock.unlock();
  auto idle = table_.begin();
  for (std::string path : noted) {
    for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/'))) {
      while (table_.size() >= kMostCgroups && !table_.contains(path) && idle != table_.end()) {
        const Known& old = idle->second;
        const bool is_idle = (old.read == Time{} ? old.noted_in_round < round_ : !old.is_active) &&
                             idle->first != options_.top;
        omitted_ += is_idle ? 1 : 0;
        idle = is_idle ? table_.erase(idle) : std::next(idle);
      }
      if (Known* known = find_or_add(path)) {
        known->is_active = true;
        known->noted_in_round = round_;
      }
    }
  }
}

void CgroupCounters::find_children(const std::string& path) {
  const CgroupMounts& mounts = options_.mounts;
  for (const std::string* mount : {&mounts.unified, &mounts.cpu, &mounts.memory, &mounts.blkio}) {
    if (mount->empty()) continue;
    for (const std::string& name : list_subfolders(*mount + path)) {
      const std::string child = (path == "/" ? path : path + "/") + name;
      if (child.size() <= Cgroup::kLongestText) find_or_add(child);
    }
  }
}

std::vector<CounterSample> CgroupCounters::read(bool all) {
  const Time time = now();
  const Duration began = thread_cpu_time();
  const auto earned = std::chrono::duration_cast<Duration>(options_.interval * options_.share.cpus());
  const bool is_end = all || round_ == 0;
  credit_ = is_end ? kCreditAtEnds : std::min(credit_ + earned, kMostCredit);
  // Choosing what to read can cost more than a round earns. So a round waits until the last one is paid for,
  // and then reads at least one cgroup.
  if (credit_ <= Duration::zero()) return {};
  size_t sure_visits = is_end ? kLeastAtEnds : 1;
  ++round_;
  take_active();
  std::vector<CounterSample> samples;
  // A second pass reads the children that the first has found.
  for (bool has_read = true; std::exchange(has_read, false);) {
    std::vector<Table::iterator> due;
    for (auto entry = table_.begin(); entry != table_.end(); ++entry) {
      const Known& known = entry->second;
      if (known.read < time &&
          (all || known.is_active || is_past(known.read, kSlowRounds * options_.interval, time)))
        due.push_back(entry);
    }
    // An active cgroup goes before an idle one that has waited up to a minute longer. Among those that were
    // never read, the one that ran last goes first, as the others may have been passed through only.
    std::ranges::sort(due, {}, [](Table::iterator entry) {
      const Known& known = entry->second;
      return std::pair(known.read - std::chrono::minutes(known.is_active ? 1 : 0), -known.noted_in_round);
    });
    for (size_t i = 0; i < due.size() && (sure_visits > 0 || thread_cpu_time() - began < credit_);
         ++i, has_read = true) {
      if (sure_visits > 0) --sure_visits;
      if (!visit(due[i]->first, due[i]->second, all, samples)) table_.erase(due[i]);
    }
  }
  if (omitted_ > 0)
    samples.emplace_back(CounterSample{"cgroups"}).values.add("omitted", std::exchange(omitted_, 0));
  credit_ = is_end ? Duration::zero() : credit_ - (thread_cpu_time() - began);
  return samples;
}

bool CgroupCounters::visit(const std::string& path, Known& known, bool all,
                           std::vector<CounterSample>& samples) {
  const Time time = now();
  const Duration slow = kSlowRounds * options_.interval;
  if (!options_.top.empty() && is_within_cgroup(path, options_.top) && is_past(known.listed, slow, time)) {
    known.listed = time;
    find_children(path);
  }
  const Duration span = time - std::exchange(known.read, time);
  // The root's figures are those of the whole machine.
  if (path == "/") return true;
  CounterSample sample{
      std::string(kCgroupCounterPrefix) + path, {}, read_cgroup_figures(options_.mounts, path)};
  if (sample.values.by_name().empty()) {
    if (known.stored != Time{}) samples.push_back(std::move(sample));
    return path == options_.top;
  }
  const auto increase = [&](int64_t& last, const auto& is_wanted) {
    const int64_t sum = sum_of(sample.values, is_wanted);
    return sum - std::exchange(last, sum);
  };
  const int64_t used = increase(known.used_ns, [](auto& name) { return name == "cpu.used_ns"; });
  const int64_t pressure = increase(known.pressure_ns, [](auto& name) { return name.ends_with(".some_ns"); });
  const int64_t trouble = increase(known.trouble, [](auto& name) {
    return name == "cpu.throttled_total" || (name.starts_with("memory.") && name.ends_with("_total"));
  });
  known.is_active = trouble != 0 || std::max(used, pressure) >= span.count() / kBusyPart;
  const uint64_t hash = absl::Hash<std::map<std::string, int64_t, std::less<>>>()(sample.values.by_name());
  if (hash == known.stored_hash || !(known.is_active || all || is_past(known.stored, slow, time)))
    return true;
  known.stored = time;
  known.stored_hash = hash;
  samples.push_back(std::move(sample));
  return true;
}

}  // namespace kreel::recorder
