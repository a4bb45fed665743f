#include "recorder/sources/perf_counters/count_recorder.h"

#include "recorder/log/messages.h"
#include "recorder/sources/perf_counters/count_reader.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// How long to wait for the final reading. The wait at a snapshot is short, as the ring buffers keep filling.
constexpr Duration kPatienceAtEnd = 10s;
constexpr Duration kPatienceAtSnapshot = 1s;

class CountRecorder final : public Extension {
 public:
  CountRecorder(const CountPlan& plan, CountSet events, Duration interval, Duration patience)
      : interval_(interval),
        patience_(patience),
        readings_per_round_(events.readings_per_round()),
        reader_(std::move(events), interval) {
    for (const CountedEvent& event : plan.events) types_.push_back(event.notes);
  }

  size_t memory_needed() const override {
    return (CountReader::kMostRounds + 1) * readings_per_round_ * sizeof(CountSet::Reading);
  }

  void start(Time start) override { reader_.start(start); }

  void prepare(TraceInfo& info, WriterOptions& /*options*/) override {
    info.settings.set(kCountIntervalSetting, std::to_string(interval_.count()));
    for (EventType& type : types_) type.id = info.add_type(type);
  }

  Duration period() const override { return interval_; }
  void run(TraceWriter& writer, Time /*now*/) override { collect(writer); }

  // The watermark advances only after this call, so no reading is ever older than the watermark.
  bool after_round(TraceWriter& writer) override {
    collect(writer);
    return false;
  }

  void settle(TraceWriter& writer, Time end) override {
    if (!reader_.read_now(patience_))
      warn("a CPU does not answer, so the counts since the last reading are missing");
    collect(writer, end);
  }

 private:
  void collect(TraceWriter& writer, Time latest = kEndOfTime) {
    const Task nobody;
    for (const CountRound& round : reader_.take()) {
      for (const auto& [event, counted] : round.readings) {
        const auto slots = counted.slots();
        writer.add({std::min(round.time, latest), Cpu::none, types_[event].id, &nobody, {}, {slots.data()}});
      }
    }
  }

  Duration interval_;
  Duration patience_;
  size_t readings_per_round_;
  std::vector<EventType> types_;
  CountReader reader_;
};

}  // namespace

std::unique_ptr<Extension> make_count_recorder(const CountPlan& plan, std::optional<Duration> interval,
                                               const Target& target, bool takes_snapshots) {
  CountSet events(plan.events, target);
  for (const std::string& warning : plan.warnings) warn(warning);
  return std::make_unique<CountRecorder>(plan, std::move(events), interval.value_or(1s),
                                         takes_snapshots ? kPatienceAtSnapshot : kPatienceAtEnd);
}

}  // namespace kreel::recorder
