#include "recorder/budget/spending.h"

namespace kreel::recorder {

Spent& Spent::operator+=(const Spent& more) {
  kernel += more.kernel;
  recorder += more.recorder;
  for (size_t use = 0; use < kEventUses; ++use) {
    by_use[use] += more.by_use[use];
    on_one_cpu[use] += more.on_one_cpu[use];
  }
  return *this;
}

void Spending::add(Time now, const Spent& spent) {
  if (buckets_.empty() || now - buckets_.back().first >= std::chrono::milliseconds(100))
    buckets_.emplace_back(now, Spent{});
  buckets_.back().second += spent;
  while (now - buckets_.front().first > kWindow) buckets_.pop_front();
}

Spent Spending::between(Time begin, Time end) const {
  Spent sum;
  for (const auto& [time, spent] : buckets_) {
    if (time > begin && time <= end) sum += spent;
  }
  return sum;
}

}  // namespace kreel::recorder
