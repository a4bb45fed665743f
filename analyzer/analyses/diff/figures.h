// What `kreel diff` measures in one trace. The time is divided into slices, and how much a figure varies
// among them is its noise.
#pragma once

#include <array>
#include <map>

#include "analyzer/results/profile.h"

namespace kreel::analyzer {

inline constexpr size_t kSlices = 16;
using BySlice = std::array<double, kSlices>;

enum class Subject : uint8_t { function, time, disk, syscall, task, allocation, event, counter };
inline constexpr size_t kSubjects = 8;
// The name in JSON, which scripts rely on.
std::string_view to_string(Subject subject);

enum class FigureUnit : uint8_t {
  percent,  // of one CPU, or of one thread's time
  nanoseconds,
  bytes_per_second,
  per_second,
  bytes,
  count,
};
std::string_view to_string(FigureUnit unit);

// The ratio of two sums, such as bytes to seconds, or nanoseconds to requests.
struct Figure {
  FigureUnit unit{};
  BySlice amount{};
  BySlice base{};
  double variance = 0;  // of the whole amount, from chance alone
  double bias = 0;      // how far the method may put the whole amount off
  std::string detail;
  std::string module;  // of a function: the name that it would have without its symbol
  // True for a function that turns interrupts back on. Samples taken during a switch or a wakeup land there.
  // Also true for short waits for a CPU, which depend on whether threads happen to wake together.
  bool follows_switches = false;

  // For one of many independent things, such as a sample or a request.
  void add(size_t slice, double value) {
    amount[slice] += value;
    variance += value * value;
  }
  void merge(const Figure& other);

  // Whether enough slices have a base to tell the noise.
  bool is_measured() const;
  double value() const;
  // The square of the value's standard error.
  double squared_error() const;
};

double sum_of(const BySlice& slices);

struct Figures {
  std::map<std::string, Figure> by_name;
  // If set, a name that is absent had no amount on this base. Otherwise nothing is known of it.
  std::optional<BySlice> base;
  // Why the trace has none of them, as in "it has no CPU samples".
  std::string lack;
};

struct Measurements {
  std::string label;  // which trace and which part of it
  std::string host;
  double seconds = 0;  // that were observed
  std::array<Figures, kSubjects> subjects;
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> limits;  // of cgroups. One that is absent was not set.
  std::optional<Profile> profile;
  Warnings warnings;

  Figures& of(Subject subject) { return subjects[raw(subject)]; }
  const Figures& of(Subject subject) const { return subjects[raw(subject)]; }
};

}  // namespace kreel::analyzer
