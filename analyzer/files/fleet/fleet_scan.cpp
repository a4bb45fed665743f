#include "analyzer/files/fleet/fleet_scan.h"

#include <sched.h>
#include <sys/stat.h>

#include <future>
#include <mutex>

#include "analyzer/files/open/open_trace.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostJobs = 1024;

uint64_t usable_cpus() {
  cpu_set_t cpus;
  return ::sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? static_cast<uint64_t>(CPU_COUNT(&cpus))
                                                         : std::thread::hardware_concurrency();
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real;
}

}  // namespace

TraceFinder::TraceFinder(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    if (struct stat status{}; path != "-" && ::stat(path.c_str(), &status) != 0)
      throw SystemError("cannot open " + path);
    if (named_.insert(real_path(path)).second) pending_.push_back(path);
  }
}

std::optional<TraceDigest> TraceFinder::next() {
  for (std::error_code error;;) {
    if (listing_ == fs::directory_iterator()) {
      if (pending_.empty()) return std::nullopt;
      listed_ = std::move(pending_.back());
      pending_.pop_back();
      if (!is_trace_folder(listed_)) return TraceDigest{listed_};
      listing_ = fs::directory_iterator(listed_, error);
    } else {
      const fs::directory_entry entry = *listing_;
      listing_.increment(error);
      std::error_code ignored;
      const bool is_named = named_.size() > 1 && named_.contains(real_path(entry.path()));
      if (!is_named && entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
        pending_.push_back(entry.path());
      } else if (!error && !is_named && has_trace_name(entry.path().filename().native()) &&
                 !entry.is_other(ignored) && !entry.is_directory(ignored)) {
        return TraceDigest{entry.path()};
      }
    }
    if (error) {
      listing_ = {};
      return TraceDigest{listed_, "cannot list " + listed_ + ": " + error.message()};
    }
  }
}

void FleetOptions::declare(Options& options) {
  options.value("-j,--jobs", "N", "How many traces to read at once (default: one for each CPU)",
                [this](std::string_view text) {
                  jobs_ = parse_count(text);
                  if (jobs_ == 0 || jobs_ > kMostJobs)
                    throw UsageError("expected 1 to " + std::to_string(kMostJobs));
                });
  options.flag("--notices", "Also group the findings that are only notices", has_notices_);
  selection_.declare(options);
  symbols_.declare(options);
}

Fleet FleetOptions::scan(std::span<const std::string> paths,
                         const std::function<void(uint64_t)>& on_progress) const {
  std::mutex mutex;  // for the next four
  TraceFinder finder(paths);
  Fleet fleet = make_fleet();
  std::string first_error;
  bool is_stopped = false;
  const auto work = [&] {
    for (std::unique_lock lock(mutex); auto trace = is_stopped ? std::nullopt : finder.next();) {
      lock.unlock();
      if (trace->error.empty()) trace = digest(trace->path);
      lock.lock();
      fleet.add(*trace);
      if (first_error.empty()) first_error = trace->error;
    }
  };
  std::vector<std::future<void>> workers;
  try {
    while (workers.size() < (jobs_ > 0 ? jobs_ : usable_cpus()))
      workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) {
      while (worker.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
        std::unique_lock lock(mutex);
        const uint64_t done = fleet.readable();
        lock.unlock();
        on_progress(done);
      }
      worker.get();
    }
  } catch (...) {
    const std::lock_guard lock(mutex);
    is_stopped = true;
    throw;
  }
  if (fleet.readable() == 0)
    throw Error(first_error.empty()
                    ? join(paths, ", ") + (paths.size() == 1 ? " is a directory" : " are directories") +
                          " with no file named *.kreel"
                    : "no trace can be read: " + first_error);
  return fleet;
}

}  // namespace kreel::analyzer
