// Turns a trace's counter notes, which state only changes, back into a value for each counter and sample.
#pragma once

#include <map>

#include "analyzer/models/pairing/blind_spots.h"

namespace kreel::analyzer {

enum class CounterUnit : uint8_t { count, bytes, nanoseconds };

std::string_view to_string(CounterUnit unit);

struct CounterInfo {
  size_t index = 0;   // counters are numbered from 0, as they first appear
  std::string group;  // "slab"
  std::string name;   // "slab.dentry.bytes"
  CounterUnit unit = CounterUnit::count;
  // True for a counter that only rises, so that its rate is what matters. Any other counter is a level.
  bool is_cumulative = false;

  // The path of the cgroup that it belongs to, or "".
  std::string_view cgroup() const;
  // The name without the group: "dentry.bytes".
  std::string_view own_name() const { return std::string_view(name).substr(group.size() + 1); }
};

struct CounterPoint {
  Time time{};
  int64_t value = 0;  // never negative
};

struct CounterReading {
  const CounterInfo& counter;  // lives as long as the reader
  CounterPoint point;
  // The previous point. Empty if the counter is new, or is cumulative and has restarted from a lower value.
  std::optional<CounterPoint> previous;

  // The change per second since `previous`.
  std::optional<double> rate() const;
};

class CounterReader {
 public:
  using Handler = std::function<void(const CounterReading&)>;

  // For Replay::model. The replay must read the trace from its start.
  explicit CounterReader(Replay& replay);
  CounterReader(const CounterReader&) = delete;
  CounterReader& operator=(const CounterReader&) = delete;

  // `handler` gets every reading in time order, whatever the selection.
  void on_reading(Handler handler) { handlers_.push_back(std::move(handler)); }
  // Whether a counter was left out because it exceeded the reader's limits.
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct State {
    CounterInfo info;
    std::optional<int64_t> value;  // nothing while it is gone or unknown
    Time stated{};
    std::optional<CounterPoint> previous;
    bool is_listed = false;  // in its group's `live`
  };
  struct Group {
    std::map<std::string, State, std::less<>> counters;
    std::vector<State*> live;
    std::optional<uint64_t> last_sample;
  };

  void read(const Event& event);
  void forget_values();
  State* find(Group& group, std::string_view group_name, std::string_view name);
  void end_sample(Group& group, Time time, uint64_t number);

  std::vector<Handler> handlers_;
  std::map<std::string, Group, std::less<>> groups_;
  size_t count_ = 0;
  size_t cgroup_counters_ = 0;
  size_t cgroups_ = 0;
  BlindSpots blind_;
  bool has_overflowed_ = false;
};

// The time between samples that the recorder was asked for. Nothing if it recorded no counters.
std::optional<Duration> counter_interval(const TraceInfo& info);

}  // namespace kreel::analyzer
