#include "recorder/budget/growth_watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/model/allocation_events.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr int kMovesForGrowth = 4;
constexpr Duration kFirstPause = 30s, kLastPause = 10min;
constexpr std::string_view kSlabs = "slab.", kBytes = ".bytes", kProcesses = "processes.";

// 0 for a counter that is not watched.
int64_t step_of(std::string_view group, std::string_view name) {
  constexpr int64_t kKiB = 1 << 10;
  if (group == "slab") return name.ends_with(kBytes) ? 64 * kKiB : 0;
  if (group == "processes") return name.ends_with(".anon_bytes") ? 1024 * kKiB : 0;
  if (group == "kernel")
    return name == "unexplained_bytes" ? 1024 * kKiB : name == "dentries_in_use" ? 512 : 0;
  if (group != "memory") return 0;
  return name == "percpu_bytes"                                          ? 256 * kKiB
         : name == "slab_unreclaimable_bytes" || name == "vmalloc_bytes" ? 512 * kKiB
                                                                         : 0;
}

std::string subject_of(const std::string& counter) {
  return counter.starts_with(kProcesses) ? std::string(kProcesses) : counter;
}

void add_kmalloc(AllocationChoice& choice, uint64_t least, uint64_t most) {
  choice.least_kmalloc = static_cast<uint32_t>(
      choice.most_kmalloc > 0 ? std::min<uint64_t>(choice.least_kmalloc, least) : least);
  choice.most_kmalloc = static_cast<uint32_t>(std::max<uint64_t>(choice.most_kmalloc, most));
}

// Adds the allocations that make this counter grow, and returns what people call them.
std::string choose(std::string_view counter, AllocationChoice& choice, bool& wants_all_caches) {
  if (counter.starts_with(kProcesses)) return fmt::format("process {}", split(counter, '.')[1]);
  if (counter == "kernel.dentries_in_use") counter = "slab.dentry.bytes";
  if (counter.starts_with(kSlabs)) {
    const std::string cache(counter.substr(kSlabs.size(), counter.size() - kSlabs.size() - kBytes.size()));
    if (const auto size = allocation_events::kmalloc_size_of(cache)) {
      add_kmalloc(choice, *size, *size);
    } else {
      choice.caches = true;
      add_once(choice.cache_names, cache);
    }
    return "the slab cache " + cache;
  }
  if (counter == "kernel.unexplained_bytes") {
    choice.pages = true;
    return "the kernel's other pages";
  }
  if (counter == "memory.percpu_bytes") {
    choice.percpu = true;
    return "per-CPU memory";
  }
  // vmalloc gets its list of pages from kmalloc.
  add_kmalloc(choice, 0, UINT32_MAX);
  if (counter == "memory.vmalloc_bytes") return "vmalloc memory";
  choice.caches = wants_all_caches = true;
  return "slab memory";
}

}  // namespace

void GrowthWatch::note(const CounterChange& change) {
  const std::string own = fmt::format("{}.anon_bytes", raw(own_pid_));
  const auto full_name = [&](const std::string& name) { return fmt::format("{}.{}", change.group, name); };
  for (const auto& [name, value] : change.before.by_name()) {
    if (step_of(change.group, name) > 0 && !change.after.by_name().contains(name))
      ratchets_.erase(full_name(name));
  }
  for (const auto& [name, value] : change.after.by_name()) {
    const int64_t least = step_of(change.group, name), before = value - change.of(name);
    if (least == 0 || value == before || name == own) continue;
    Ratchet& ratchet = ratchets_.try_emplace(full_name(name), Ratchet{before}).first->second;
    const int64_t step = std::max(least, std::min(ratchet.level / 256, 16 * least));
    if (value < ratchet.level - step) ratchet = {value};
    if (value >= ratchet.level + step)
      ratchet = {value, ratchet.gained + value - ratchet.level, std::min(ratchet.moves + 1, kMovesForGrowth),
                 true};
  }
}

bool GrowthWatch::is_due(const std::string& counter, const Ratchet& ratchet, Time now) const {
  if (ratchet.moves < kMovesForGrowth || !ratchet.has_news) return false;
  const auto patience = patience_.find(subject_of(counter));
  return patience == patience_.end() || now >= patience->second.next;
}

std::optional<GrowthWatch::Symptom> GrowthWatch::symptom(Time now) const {
  Symptom symptom{.choice = {.least_gap = 20ms}, .length = kFirstPause / 3};
  bool wants_all_caches = false;
  int64_t most = 0;
  for (const auto& [counter, ratchet] : ratchets_) {
    if (!is_due(counter, ratchet, now)) continue;
    const std::string what = choose(counter, symptom.choice, wants_all_caches);
    if (ratchet.gained > std::exchange(most, std::max(most, ratchet.gained)))
      symptom.cause = what + " kept growing";
    if (const auto patience = patience_.find(counter); patience != patience_.end())
      symptom.length = std::max(symptom.length, patience->second.pause / 2);
  }
  if (wants_all_caches) symptom.choice.cache_names.clear();
  return most > 0 ? std::optional(symptom) : std::nullopt;
}

// While the growth lasts, each burst shows the same, so they become rarer.
void GrowthWatch::note_followed(Time now) {
  std::erase_if(patience_, [&](const auto& entry) { return now - entry.second.next > 24h; });
  std::vector<std::string> subjects;
  for (auto& [counter, ratchet] : ratchets_) {
    if (!is_due(counter, ratchet, now)) continue;
    ratchet.has_news = false;
    add_once(subjects, subject_of(counter));
  }
  for (const std::string& subject : subjects) {
    Patience& patience = patience_[subject];
    patience.pause = std::clamp(2 * patience.pause, kFirstPause, kLastPause);
    patience.next = now + patience.pause;
  }
}

}  // namespace kreel::recorder
