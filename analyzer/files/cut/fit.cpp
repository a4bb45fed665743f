#include "analyzer/files/cut/fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/files/rewrite/trace_copy.h"
#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr double kCloseEnough = 0.96;
constexpr int kMostTrials = 24;

// Counts the bytes of a trial copy, and aborts the copy once it is over twice the limit.
class SizeCounter final : public FrameSink {
 public:
  struct FarTooLarge {};

  explicit SizeCounter(uint64_t most) : most_(most) {}
  void begin(const FileHeader& /*header*/) override {}
  void write(const FrameHeader& /*header*/, ByteSpan frame) override {
    bytes_ += frame.size();
    if (bytes_ / 2 > most_) throw FarTooLarge{};
  }

 private:
  uint64_t most_;
  uint64_t bytes_ = 0;
};

struct Trial {
  Duration length{};
  std::optional<uint64_t> bytes;  // nothing if far too large
};

class Fitter {
 public:
  Fitter(const TraceReader& trace, Cut& cut, uint64_t bytes, Time around)
      : trace_(trace),
        cut_(cut),
        bytes_(bytes),
        bounds_{std::max(cut.range().begin, trace.status().begin),
                std::min(cut.range().end, trace.status().end + Duration{1})},
        around_(around) {}

  void fit() {
    const Duration whole = elapsed(bounds_.begin, bounds_.end);
    Trial large = measure(whole);
    if (fits(large)) return;
    Trial small = measure(Duration{1});
    if (!fits(small)) {
      throw Error(fmt::format("not even a moment of {} fits in {}; raise --fit, or keep fewer events with -e",
                              trace_.name(), format_size(bytes_)));
    }
    for (int i = 0; i < kMostTrials && large.length - small.length > Duration{1}; ++i) {
      if (static_cast<double>(*small.bytes) >= kCloseEnough * static_cast<double>(bytes_)) break;
      // Events come in bursts, so interpolation alone can converge slowly. Every third step bisects.
      const double part = i % 3 == 2 ? 0.5 : guess(small, large);
      const auto step = std::chrono::duration_cast<Duration>((large.length - small.length) * part);
      const Trial trial = measure(small.length + std::max(step, Duration{1}));
      (fits(trial) ? small : large) = trial;
    }
    cut_.set_range(window(small.length));
  }

 private:
  bool fits(const Trial& trial) const { return trial.bytes && *trial.bytes <= bytes_; }

  // Estimates where between `small` (0) and `large` (1) the size is just under the limit.
  double guess(const Trial& small, const Trial& large) const {
    const auto limit = static_cast<double>(bytes_), least = static_cast<double>(*small.bytes);
    const double share =
        std::chrono::duration<double>(large.length) / (trace_.status().end - trace_.status().begin);
    const double most = large.bytes ? static_cast<double>(*large.bytes)
                                    : std::max(3 * limit, share * static_cast<double>(trace_.file_size()));
    return std::clamp(((1 + kCloseEnough) / 2 * limit - least) / (most - least), 1e-9, 0.95);
  }

  // A range centred on `around_`, shifted if necessary to stay within `bounds_`.
  TimeRange window(Duration length) const {
    const Time begin = std::max(bounds_.begin, std::min(around_ - length / 2, bounds_.end - length));
    return {begin, begin + length};
  }

  Trial measure(Duration length) try {
    if (length > Duration::zero()) cut_.set_range(window(length));
    SizeCounter counter(bytes_);
    return {length, copy_trace(trace_, counter, std::array<Rewrite*, 1>{&cut_}).bytes};
  } catch (const SizeCounter::FarTooLarge&) {
    return {length, std::nullopt};
  }

  const TraceReader& trace_;
  Cut& cut_;
  uint64_t bytes_;
  TimeRange bounds_;
  Time around_;
};

}  // namespace

void fit_cut(const TraceReader& trace, Cut& cut, uint64_t bytes, Time around) {
  Fitter(trace, cut, bytes, around).fit();
}

}  // namespace kreel::analyzer
