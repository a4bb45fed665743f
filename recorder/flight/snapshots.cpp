#include "recorder/flight/snapshots.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "format/base/units.h"
#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kSuffix = ".kreel";
constexpr size_t kMostWaitingClients = 32;
constexpr uint64_t kMostWriting = 2;

std::string snapshot_path(std::string path, std::string_view stamp) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
    path += path.ends_with('/') ? "trace" : "/trace";
  }
  if (path.ends_with(kSuffix)) path.resize(path.size() - kSuffix.size());
  return fmt::format("{}-{}{}", path, stamp, kSuffix);
}

// In UTC, so that names sort by time all year: "20260131T235959.123Z".
std::string time_stamp(Time time) {
  const WallClock clock = read_wall_clock();
  const int64_t unix_ms = (clock.unix_ns + (time - clock.time).count()) / 1'000'000;
  const time_t seconds = unix_ms / 1000;
  tm parts{};
  std::array<char, 32> text{};
  strftime(text.data(), text.size(), "%Y%m%dT%H%M%S", gmtime_r(&seconds, &parts));
  return fmt::format("{}.{:03}Z", text.data(), unix_ms % 1000);
}

void write_snapshot(const OutputOptions& options, const FileHeader& header, SegmentHistory::Segments segments,
                    ByteSpan end_frame) {
  const std::unique_ptr<Output> output = open_output(options);
  const auto write = [&](ByteSpan frame) { output->write(load<FrameHeader>(frame.data()), frame); };
  output->begin(header);
  for (; !segments.empty(); segments.pop_front()) {
    for (const Bytes& frame : segments.front()->frames()) {
      if (const auto reason = output->stop_reason()) throw Error(*reason);
      write(frame);
    }
  }
  write(end_frame);
  output->sync();
}

}  // namespace

Snapshots::Snapshots(const FlightOptions& options, OutputOptions output, const SegmentHistory& history,
                     Worker& worker, bool quiet)
    : options_(options), output_(std::move(output)), history_(history), worker_(worker), quiet_(quiet) {}

void Snapshots::check_output(const OutputOptions& output) {
  struct stat status{};
  const bool is_special =
      stat(output.path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
  if (is_special || output.path == "-" || output.path == "/dev/stdout") {
    throw UsageError("--flight writes files named by time; give -o a folder or a prefix for their names");
  }
  OutputOptions probe = output;
  probe.path = snapshot_path(output.path, time_stamp(now()));
  open_output(probe);
}

std::string Snapshots::pattern() const { return snapshot_path(output_.path, "TIME"); }

std::string Snapshots::refusal(Time time) const {
  if (written_ + writing_ >= options_.max_snapshots) {
    return fmt::format("no snapshot: --max-snapshots allows {}", options_.max_snapshots);
  }
  if (last_ && elapsed(*last_, time) < options_.interval) {
    return fmt::format("no snapshot: the last was {} ago, and --snapshot-interval is {}",
                       format_duration(elapsed(*last_, time)), format_duration(options_.interval));
  }
  return writing_ >= kMostWriting ? "no snapshot: earlier ones are still being written" : "";
}

bool Snapshots::request(Time time, Respond respond) {
  const bool is_new = !waiting_;
  if (const std::string reason = is_new ? refusal(time) : ""; !reason.empty()) {
    ++refused_;
    if (respond) respond({reason});
    if (!respond && !std::exchange(has_warned_, true)) warn(reason);
    return false;
  }
  if (is_new) {
    waiting_ = {time, time + options_.after, history_.turns()};
    last_ = time;
    has_warned_ = false;
  }
  if (respond && waiting_->responds.size() >= kMostWaitingClients)
    throw Error("too many clients are already waiting for this snapshot");
  if (respond) waiting_->responds.push_back(std::move(respond));
  return is_new;
}

bool Snapshots::is_short_of_history() const { return waiting_ && history_.turns() - waiting_->turns > 0.5; }

std::optional<Time> Snapshots::due(Time now) {
  if (!waiting_) return std::nullopt;
  if (now < waiting_->due && is_short_of_history()) {
    warn("a snapshot is cut short, as --after fills half of the history; raise --max-memory");
    waiting_->due = now;
  }
  return waiting_->due;
}

void Snapshots::take(Bytes end_frame) {
  ++writing_;
  worker_.post([this, waiting = *std::exchange(waiting_, std::nullopt), header = history_.header(),
                segments = history_.segments(), end_frame = std::move(end_frame)]() mutable -> Reply {
    OutputOptions output = output_;
    Time time = waiting.time;
    do {
      output.path = snapshot_path(output_.path, time_stamp(time));
      time += std::chrono::milliseconds(1);
    } while (access(output.path.c_str(), F_OK) == 0);
    std::string error;
    try {
      write_snapshot(output, header, std::move(segments), end_frame);
    } catch (const Error& failure) {
      error = failure.what();
    }
    return [this, waiting, path = output.path, error] { report(waiting, path, error); };
  });
}

// A failed snapshot does not stop the recording: the history is still there for the next one.
void Snapshots::report(const Waiting& waiting, const std::string& path, const std::string& error) {
  --writing_;
  // A partly written file is readable and takes disk space, so it counts towards --max-snapshots.
  if (access(path.c_str(), F_OK) == 0) ++written_;
  ControlAnswer answer{error.empty() ? "" : "the snapshot failed: " + error};
  has_failed_ |= !error.empty();
  if (!error.empty()) warn(answer.error);
  if (error.empty() && !quiet_) say("wrote the snapshot " + path);
  // The client may have another working directory, so it gets an absolute path.
  const std::unique_ptr<char, void (*)(void*)> whole(realpath(path.c_str(), nullptr), free);
  answer.facts.set("snapshot", whole != nullptr ? whole.get() : path);
  for (const Respond& respond : waiting.responds) respond(answer);
}

}  // namespace kreel::recorder
