#pragma once

#include <list>
#include <set>

#include "recorder/sources/extension.h"
#include "recorder/sources/system_counters/counter_sampler.h"

namespace kreel::recorder {

// Two consecutive samples of one group.
struct CounterChange {
  std::string_view group;
  const CounterValues &before, &after;
  Duration span;

  // The increase of a counter; 0 unless both samples have it.
  int64_t of(std::string_view name) const;
};

// Reads the system counters periodically on workers, and writes them as notes.
class CounterRecorder final : public Extension {
 public:
  // Each list of sources gets a thread, so a read that hangs holds up only its own list.
  CounterRecorder(Duration interval, const std::vector<std::vector<CounterSource>>& lists);

  void on_change(std::function<void(const CounterChange&)> listener) { listener_ = std::move(listener); }

  // Reads each group only as often as this share of one CPU pays for.
  void set_share(std::optional<double> cpus) { share_ = cpus.value_or(CounterSampler::kUsualShare); }

  size_t memory_needed() const override;
  void prepare(TraceInfo& info, WriterOptions& options) override;
  Duration period() const override { return period_; }
  void run(TraceWriter& writer, Time now) override;
  bool get_ready_to_settle(TraceWriter& writer) override { return ask_for_last_samples(writer, kEndOfTime); }
  void settle(TraceWriter& writer, Time end) override;

 private:
  // What has been written so far for one group.
  struct Written {
    CounterValues values;
    Time time{};
    int64_t samples = 0;
    std::optional<uint32_t> whole_in_segment;
    Time whole_at{};
  };

  // The round of reads that ends a trace or a snapshot.
  struct LastRound {
    Time began;
    std::set<const CounterSampler*> asked{};
  };

  bool ask_for_last_samples(TraceWriter& writer, Time latest);
  void collect(TraceWriter& writer, Time latest = kEndOfTime);
  void write(TraceWriter& writer, CounterSample sample);
  void forget_oldest_cgroup();

  const Duration interval_;
  std::list<CounterSampler> samplers_;
  std::map<std::string, Written> written_;
  std::function<void(const CounterChange&)> listener_;
  double share_ = CounterSampler::kUsualShare;
  std::optional<LastRound> last_round_;
  Time asked_{};
  Time next_sample_{};
  Duration period_{};
};

}  // namespace kreel::recorder
