#include "recorder/threads/errands.h"

#include <system_error>

#include "recorder/machine/clock.h"

namespace kreel::recorder {

bool Errands::run(std::function<void()> job, Duration patience) {
  constexpr long kMostLeftBehind = 4;
  if (jobs_.use_count() > kMostLeftBehind && !worker_) return false;
  try {
    if (!worker_) worker_.emplace();
  } catch (const std::system_error&) {
    return false;  // no thread can be started, but the recording must go on
  }
  worker_->start([job = std::move(job), counted = jobs_] { job(); });
  if (worker_->wait(now() + patience)) return true;
  worker_.reset();
  return false;
}

}  // namespace kreel::recorder
