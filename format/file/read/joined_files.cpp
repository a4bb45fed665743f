#include "format/file/read/joined_files.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/sort_unique.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;

// Within one boot, the wall clock and the trace's clock keep their distance unless the time is set.
constexpr Duration kSameBoot = 10ms;
// This keeps every sum of two times in range. It is over 70 years.
constexpr Duration kLongest = kEndOfTime.time_since_epoch() / 2;

// The wall-clock time at which the file's own clock was 0.
Duration boot_of(const TraceReader& file) {
  const WallClock& clock = file.info().wall_clock;
  return Duration(clock.unix_ns) - clock.time.time_since_epoch();
}

void check_fit(const TraceReader& file, const TraceReader& first) {
  const TraceInfo &own = file.info(), &other = first.info();
  const std::string both = first.name() + " and " + file.name();
  if (!file.is_file()) throw UsageError(file.name() + " is a pipe, so it cannot be read with other files");
  if (own.host != other.host || own.architecture != other.architecture) {
    throw Error(fmt::format(
        "{} are from different hosts ({} and {}); 'kreel fleet' and 'kreel diff' take several hosts", both,
        other.host, own.host));
  }
  if (own.wall_clock.unix_ns <= 0 || Duration(own.wall_clock.unix_ns) > kEndOfTime.time_since_epoch() ||
      std::max(own.wall_clock.time, file.status().end) > Time(kLongest))
    throw Error(file.name() +
                " has no usable wall clock, so it cannot be placed among other files; name it alone");
  if (own.scope.all_tasks() != other.scope.all_tasks() || own.scope.cpus != other.scope.cpus ||
      own.scope.cgroup != other.scope.cgroup || own.pid_namespace != other.pid_namespace)
    throw Error(both + " record different tasks or CPUs, so they are not one recording; name one of them");
}

// A filter may name kernel functions by their addresses, which change with each boot.
std::string without_addresses(std::string text) {
  constexpr std::string_view kKernel = "0xffff";
  for (size_t at = 0; (at = text.find(kKernel, at)) != std::string::npos;) {
    at += kKernel.size();
    while (at < text.size() && absl::ascii_isxdigit(text[at])) text[at++] = '0';
  }
  return text;
}

EventType comparable(EventType type) {
  type.id = {};
  type.filter = without_addresses(std::move(type.filter));
  type.selector = without_addresses(std::move(type.selector));
  return type;
}

// Gives like types of different files one id.
class TypeMerger {
 public:
  explicit TypeMerger(TraceInfo& info) : info_(info) { info.types.clear(); }

  std::vector<TypeId> add(const TraceInfo& file) {
    const bool is_earlier = !info_.types.empty();
    std::vector<TypeId> ids;
    std::vector<bool> is_taken(limits::kEventTypes);
    for (EventType type : file.types) {
      EventType plain = comparable(type);
      auto& known = known_[type.name];
      auto found = std::ranges::find_if(
          known, [&](const auto& one) { return !is_taken[raw(one.first)] && one.second == plain; });
      if (found == known.end()) {
        if (info_.types.size() == limits::kEventTypes)
          throw Error("these files have too many different event types; name fewer");
        if (is_earlier) type.attributes.set(kEarlierFilesAttribute);
        found = known.emplace(known.end(), info_.add_type(std::move(type)), std::move(plain));
      }
      is_taken[raw(ids.emplace_back(found->first))] = true;
    }
    return ids;
  }

 private:
  TraceInfo& info_;
  std::map<std::string, std::vector<std::pair<TypeId, EventType>>> known_;
};

template <typename Id>
void unite(std::vector<Id>& all, const std::vector<Id>& more) {
  all.insert(all.end(), more.begin(), more.end());
  sort_unique(all);
}

}  // namespace

JoinedFiles::JoinedFiles(std::vector<TraceReader> readers, std::vector<std::string> unreadable)
    : all_(std::move(readers)), unreadable_(std::move(unreadable)) {
  for (const TraceReader& reader : all_) check_fit(reader, all_.front());
  place();
  first_kept_ = status_.begin = files_.front().first;
  info_.start = files_.front().reader.info().start;
  describe();
}

void JoinedFiles::place() {
  std::ranges::stable_sort(all_, {}, [](const TraceReader& one) {
    return std::pair(one.status().begin + boot_of(one), one.status().begin - one.status().end);
  });
  const Duration zero = boot_of(all_.front());
  for (const TraceReader& reader : all_) {
    const TraceStatus& status = reader.status();
    JoinedFile file{reader, {.shift = boot_of(reader) - zero}};
    if (const JoinedFile* before = files_.empty() ? nullptr : &files_.back()) {
      if (abs(boot_of(reader) - boot_of(before->reader)) <= kSameBoot) {
        file.placement = before->placement;
      } else {
        const Duration least = before->last + 1ns - status.begin;
        file.is_moved = file.placement.shift < least;
        file.placement.shift = std::max(file.placement.shift, least);
        file.placement.boot = std::max(file.placement.place(Time{}), before->last);
      }
      file.first = before->last + 1ns;
    }
    if (abs(file.placement.shift) > kLongest)
      throw Error(reader.name() + " is over 70 years from the other files; name it alone");
    file.first = std::max(file.first, file.placement.place(status.begin));
    file.last = file.placement.place(status.end);
    // A copy or a cut of another file adds nothing.
    if (file.first <= file.last) files_.push_back(std::move(file));
  }
}

void JoinedFiles::describe() {
  const JoinedFile& newest = files_.back();
  const Time start = info_.start;
  info_ = newest.reader.info();
  info_.start = start;
  // A trace cannot store a reading of the wall clock from before 1970, or beyond the end of time.
  const Duration boot = boot_of(newest.reader);
  const Time reading = std::clamp(newest.reader.status().begin, Time{} - boot, kEndOfTime - boot);
  info_.wall_clock.time = newest.placement.place(reading);
  info_.wall_clock.unix_ns = to_ns(reading + boot);
  TypeMerger types(info_);
  for (JoinedFile& file : files_ | std::views::reverse) {
    const TraceInfo& own = file.reader.info();
    file.types = types.add(own);
    file.placement.salt = static_cast<uint64_t>((newest.placement.shift - file.placement.shift).count());
    unite(info_.cpus, own.cpus);
    unite(info_.scope.pids, own.scope.pids);
    unite(info_.scope.tids, own.scope.tids);
    for (const auto& [name, value] : own.settings) {
      if (!info_.settings.has(name)) info_.settings.set(name, value);
    }
  }
  status_ = {.begin = status_.begin,
             .end = newest.last,
             .complete = newest.reader.status().complete,
             .type_counts = std::vector<uint64_t>(info_.types.size())};
  for (const JoinedFile& file : files_) add_damage_of(file, file.reader.status(), 0, status_);
}

JoinedFiles JoinedFiles::within(TimeRange range) const {
  JoinedFiles part = *this;
  std::erase_if(part.files_, [&](const JoinedFile& file) { return !range.touches(file.first, file.last); });
  if (part.files_.empty()) return *this;
  part.first_kept_ = std::clamp(range.begin, first_kept_, part.files_.front().first);
  part.describe();
  return part;
}

uint64_t JoinedFiles::size() const {
  uint64_t bytes = 0;
  for (const JoinedFile& file : files_) bytes += file.reader.file_size();
  return bytes;
}

void add_damage_of(const JoinedFile& file, const TraceStatus& own, size_t first, TraceStatus& whole) {
  whole.damage_count += own.damage_count - std::min<uint64_t>(first, own.damage_count);
  for (Damage damage : own.damage | std::views::drop(first)) {
    whole.damaged_samples += damage.samples;
    damage.what = file.reader.name() + ": " + damage.what;
    damage.first_time = file.placement.place(damage.first_time);
    damage.last_time = file.placement.place(damage.last_time);
    if (whole.damage.size() < TraceStatus::kListedDamage) whole.damage.push_back(std::move(damage));
  }
}

}  // namespace kreel
