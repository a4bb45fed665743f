#include "recorder/counting/count_thread.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "recorder/machine/clock.h"
#include "recorder/messages.h"

namespace kreel {

using namespace std::chrono_literals;

struct CountThread::Shared {
  Shared(CountSet set, Duration every) : events(std::move(set)), interval(every) {}

  CountSet events;
  const Duration interval;

  std::mutex mutex;
  std::condition_variable changed;
  Time due = kEndOfTime;
  Time last_read{};
  std::optional<Time> reading_since;
  uint64_t asked = 0;
  uint64_t answered = 0;
  bool is_closing = false;
  std::vector<CountRound> rounds;

  void run() {
    std::unique_lock lock(mutex);
    while (!is_closing) {
      const Time time = now();
      const bool is_due = time >= due;
      if (is_due) due += ((time - due) / interval + 1) * interval;
      if (asked != answered || (is_due && rounds.size() < kMostRounds)) {
        read(lock);
      } else {
        changed.wait_for(lock, std::min<Duration>(due - time, 1h));
      }
    }
  }

  void read(std::unique_lock<std::mutex>& lock) {
    const uint64_t request = asked;
    reading_since = now();
    lock.unlock();
    std::vector<CountSet::Reading> readings = events.read();
    lock.lock();
    const Time time = now();
    for (CountSet::Reading& reading : readings) reading.counted.span = time - last_read;
    rounds.push_back({time, std::move(readings)});
    last_read = time;
    reading_since.reset();
    answered = request;
    changed.notify_all();
  }
};

CountThread::CountThread(CountSet events, Duration interval)
    : shared_(std::make_shared<Shared>(std::move(events), interval)) {
  std::thread([shared = shared_] {
    try {
      shared->run();
    } catch (const Error& error) {
      warn(std::string("counting has stopped: ") + error.what());
    }
  }).detach();
}

CountThread::~CountThread() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_closing = true;
  shared_->changed.notify_all();
}

// The lead lets a round end inside the interval that it covers, which is where `kreel stat -i` counts it.
void CountThread::start(Time start) {
  const Duration lead = std::clamp<Duration>(shared_->interval / 10, 4ms, 30ms);
  const std::lock_guard lock(shared_->mutex);
  shared_->events.enable();
  shared_->last_read = now();
  shared_->due = start + shared_->interval - lead;
  shared_->changed.notify_all();
}

bool CountThread::read_now(Duration patience) {
  std::unique_lock lock(shared_->mutex);
  const Time deadline = shared_->reading_since.value_or(now()) + patience;
  const uint64_t request = ++shared_->asked;
  shared_->changed.notify_all();
  return shared_->changed.wait_for(lock, elapsed(now(), deadline),
                                   [&] { return shared_->answered == request; });
}

std::vector<CountRound> CountThread::take() {
  const std::lock_guard lock(shared_->mutex);
  return std::exchange(shared_->rounds, {});
}

}  // namespace kreel
