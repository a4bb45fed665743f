#include "recorder/sources/perf_counters/count_reader.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {

using namespace std::chrono_literals;

struct CountReader::Shared {
  void read() try {
    if (has_failed) return;
    std::vector<CountSet::Reading> readings = events.read();
    const std::lock_guard lock(mutex);
    const Time time = now();
    for (CountSet::Reading& reading : readings) reading.counted.span = time - last_read;
    rounds.push_back({time, std::move(readings)});
    last_read = time;
  } catch (const Error& error) {
    has_failed = true;
    warn(std::string("counting has stopped: ") + error.what());
  }

  bool has_room() {
    const std::lock_guard lock(mutex);
    return rounds.size() < kMostRounds;
  }

  CountSet events;
  std::atomic<bool> has_failed = false;
  std::mutex mutex;
  Time last_read{};
  std::vector<CountRound> rounds;
};

CountReader::CountReader(CountSet events, Duration interval)
    : shared_(new Shared{std::move(events)}), interval_(interval) {}

// Reading a little early ends a round inside the interval that it covers, where `kreel stat -i` counts it.
void CountReader::start(Time start) {
  const Duration lead = std::clamp<Duration>(interval_ / 10, 4ms, 30ms);
  shared_->events.enable();
  shared_->last_read = now();
  worker_.repeat(start + interval_ - lead, interval_, [shared = shared_] {
    if (shared->has_room()) shared->read();
  });
}

bool CountReader::read_now(Duration patience) {
  // If a read is already under way, the timeout counts from its start.
  const Time deadline = worker_.busy_since().value_or(now()) + patience;
  worker_.start([shared = shared_] { shared->read(); });
  return worker_.wait(deadline);
}

std::vector<CountRound> CountReader::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->rounds, {});
}

}  // namespace kreel::recorder
