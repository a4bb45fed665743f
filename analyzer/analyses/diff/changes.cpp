#include "analyzer/analyses/diff/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "format/base/contains.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

// A change must be this many standard errors. Hundreds of figures are compared, so two would not do.
constexpr double kSignificant = 3.5;
constexpr double kBytesInMebibyte = 1 << 20;

bool is_of_time(Subject subject) { return subject <= Subject::task; }

// Slices show how a figure varies within a run, but not how runs differ from each other. So a change must
// also be this large. Context switches vary more, as they depend on which threads happen to share a CPU.
double usual_least_factor(Subject subject, const Figure& figure) {
  if (figure.follows_switches) return 2;
  return subject <= Subject::time || subject == Subject::allocation ? 1.5 : 2;
}

bool counts_trouble(std::string_view name) {
  return std::ranges::any_of(
      std::array{"drops", "errors", "retransmits", "overflows", "stalls", "swap_", "oom_", "throttled"},
      [&](const char* word) { return contains(name, word); });
}

double total_of(const Figures& figures) {
  double total = 0;
  for (const auto& [name, figure] : figures.by_name) total += figure.is_measured() ? figure.value() : 0;
  return total;
}

// Whether it is large enough to matter to anyone. `total` is the sum of the subject's figures.
bool matters(const FigureChange& change, double total) {
  const double size = std::abs(change.after - change.before);
  if (change.subject == Subject::function) return size >= std::max(1.0, total / 50);
  if (change.subject == Subject::time) return size >= std::max(2.0, std::min(total / 20, 25.0));
  if (is_of_time(change.subject)) return change.weight >= 2;
  if (change.subject == Subject::allocation) return size >= std::max(kBytesInMebibyte / 16, total / 50);
  switch (change.unit) {
    case FigureUnit::percent:
      return size >= 20;
    case FigureUnit::bytes:
      return size >= 64 * kBytesInMebibyte;
    case FigureUnit::bytes_per_second:
      return size >= kBytesInMebibyte;
    default:
      return size >= (counts_trouble(change.name) ? 1 : 100);
  }
}

// For a name that one trace lacks. Chance could have hidden one of the things that the other trace counted.
Figure absent_like(const Figure& other, const BySlice& base) {
  const double typical = other.variance / std::max(sum_of(other.amount), 1e-9);
  return {.unit = other.unit, .base = base, .variance = typical * typical};
}

class ChangeFinder {
 public:
  ChangeFinder(const Measurements& before, const Measurements& after, std::optional<double> least_percent)
      : before_(before), after_(after), least_percent_(least_percent) {}

  void compare(Subject subject, Changes& all) const {
    const Figures &old = before_.of(subject), &fresh = after_.of(subject);
    if (!old.lack.empty() || !fresh.lack.empty()) {
      const char* which = old.lack.empty() ? "after" : fresh.lack.empty() ? "before" : "both";
      return all.not_compared.push_back(
          {subject, fmt::format("{}: {}", which, old.lack.empty() ? fresh.lack : old.lack)});
    }
    std::set<std::string> names;
    for (const Figures* figures : {&old, &fresh}) {
      for (const auto& [name, figure] : figures->by_name) names.insert(name);
    }
    const double total = std::max(total_of(old), total_of(fresh));
    std::vector<std::string> unmatched;
    for (const std::string& name : names) {
      const auto first = find(old, fresh, name), second = find(fresh, old, name);
      if (first.has_value() != second.has_value() && sum_of((first ? first : second)->amount) > 0)
        unmatched.push_back(name);
      if (!first || !second) continue;
      ++all.compared;
      const auto change = judge(subject, name, *first, *second);
      if (change && matters(*change, total)) all.changes.push_back(*change);
    }
    if (!unmatched.empty())
      all.not_compared.push_back({subject, "measured in only one: " + first_few(unmatched)});
  }

 private:
  static std::string first_few(std::vector<std::string> names) {
    constexpr size_t kListed = 3;
    if (names.size() <= kListed) return join(names, ", ");
    return fmt::format("{} and {} more", join(std::span(names).first(kListed), ", "), names.size() - kListed);
  }

  static std::optional<Figure> find(const Figures& own, const Figures& other, const std::string& name) {
    const auto found = own.by_name.find(name);
    if (found != own.by_name.end())
      return found->second.is_measured() ? std::optional(found->second) : std::nullopt;
    return own.base ? std::optional(absent_like(other.by_name.at(name), *own.base)) : std::nullopt;
  }

  std::optional<FigureChange> judge(Subject subject, const std::string& name, const Figure& old,
                                    const Figure& fresh) const {
    const double before = old.value(), after = fresh.value(), size = std::abs(after - before);
    const double error = std::sqrt(old.squared_error() + fresh.squared_error());
    const double bias = old.bias / sum_of(old.base) + fresh.bias / sum_of(fresh.base);
    const double factor = least_percent_ ? 1 + *least_percent_ / 100 : usual_least_factor(subject, old);
    if (!(size > kSignificant * error + bias) || std::max(before, after) < factor * std::min(before, after))
      return std::nullopt;
    FigureChange change{
        subject, name, fresh.unit, before, after, 2 * error + bias, (after > before ? fresh : old).detail};
    if (subject <= Subject::time) {
      change.weight = size;
    } else if (is_of_time(subject)) {
      // What the requests of the slower trace would have saved at the other's speed.
      const double rate =
          after > before ? sum_of(fresh.base) / after_.seconds : sum_of(old.base) / before_.seconds;
      change.weight = 100 * size / 1e9 * rate;
      change.detail = subject == Subject::task   ? "mean wait for a CPU"
                      : subject == Subject::disk ? "mean time of a request"
                                                 : "mean time of a call";
    }
    return change;
  }

  const Measurements &before_, &after_;
  std::optional<double> least_percent_;
};

bool has_kind(const FigureChange& change, std::initializer_list<std::string_view> kinds) {
  return change.subject == Subject::time &&
         is_one_of(std::string_view(change.name).substr(change.name.rfind(' ') + 1), kinds);
}

// The same time shows in several subjects, and the cause should come before its effects. So a disk also gets
// the time that tasks lost to disks, while what is mostly an effect counts a quarter, and for one thread at
// most.
void weigh_causes(std::vector<FigureChange>& changes) {
  const auto lost_to_disks = [&](bool has_risen) {
    double sum = 0;
    for (const FigureChange& one : changes) {
      if ((one.after > one.before) == has_risen &&
          has_kind(one, {"disk", "journal", "writeback", "page-fault"}))
        sum += one.weight;
    }
    return sum;
  };
  for (FigureChange& change : changes) {
    const bool is_worse = change.after > change.before;
    if (is_worse && change.subject <= Subject::allocation)
      change.severity =
          change.weight >= 50 && change.after >= 2 * change.before ? Severity::critical : Severity::warning;
    if (change.subject == Subject::disk) change.weight += lost_to_disks(is_worse);
  }
  for (FigureChange& change : changes) {
    if (is_one_of(change.subject, {Subject::syscall, Subject::task}) ||
        has_kind(change, {"on-cpu", "cpu-wait"}))
      change.weight = std::min(change.weight, 100.0) / 4;
    if (change.after < change.before) change.weight /= 2;
  }
}

auto rank_of(const FigureChange& change) {
  const double low = std::min(change.before, change.after), high = std::max(change.before, change.after);
  const bool is_allocation = change.subject == Subject::allocation;
  return std::tuple(change.weight, is_allocation, is_allocation ? high - low : (high - low) / (high + low));
}

}  // namespace

Changes find_changes(const Measurements& before, const Measurements& after,
                     std::optional<double> least_percent) {
  Changes all;
  const ChangeFinder finder(before, after, least_percent);
  for (size_t subject = 0; subject < kSubjects; ++subject) finder.compare(static_cast<Subject>(subject), all);
  weigh_causes(all.changes);
  std::ranges::stable_sort(all.changes, std::greater{}, rank_of);
  return all;
}

}  // namespace kreel::analyzer
