#include "recorder/sources/user_symbols/user_symbols.h"

#include <algorithm>

#include "recorder/log/messages.h"
#include "recorder/sources/user_symbols/symbol_cache.h"
#include "recorder/sources/user_symbols/symbol_resolver.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

// How long the end of a trace waits for a resolver that makes no progress.
constexpr Duration kPatienceWithReaders = 5s;
constexpr Duration kBetweenRetries = 10s;

class UserSymbols final : public Extension, public SymbolSource {
 public:
  // Requests and answers are each held twice: by the thread that makes them and by the one that uses them.
  UserSymbols(size_t bytes, Allowance share, Inbox& inbox)
      : bytes_(bytes),
        cache_(bytes / 4),
        work_(bytes / 16),
        resolver_(bytes * 9 / 16, bytes / 32, std::move(share), inbox) {}

  size_t memory_needed() const override { return bytes_; }

  void prepare(TraceInfo& /*info*/, WriterOptions& options) override {
    kernel_ = std::exchange(options.symbols, this);
    hand_over();
  }

  void on_mapping(Pid pid, const MappedFile& file, const Mapping& mapping) override {
    work_.see(*mapping.module, {pid, file.start, file.end, file.inode, file.seen_unix_ns,
                                /*is_at_start=*/kernel_ == nullptr});
  }

  Duration period() const override { return 1s; }
  // The writer looks up each address once per segment, and a name applies to the whole trace. So starting a
  // new segment retries the lookups that were dropped, for code that still runs.
  void run(TraceWriter& writer, Time now) override {
    is_tick_due_ = true;
    if (!has_dropped_ || !work_.empty() || now < next_retry_) return;
    has_dropped_ = false;
    next_retry_ = now + kBetweenRetries;
    writer.close_segment();
  }

  uint64_t take_missed_names() override { return std::exchange(missed_, 0); }

  bool after_round(TraceWriter& writer) override {
    if (!is_idle_) collect(writer);
    if (is_idle_ && (!work_.empty() || is_tick_due_)) hand_over();
    if (!work_.empty()) resolver_.wake_when_idle();
    return questions_ > 0 || (!is_idle_ && unanswered_ > 0);
  }

  void settle(TraceWriter& writer, Time /*end*/) override {
    if (wait_until_idle(writer)) hand_over(/*is_urgent=*/true);
    if (wait_until_idle(writer)) return;
    warn("reading a program's symbols takes too long, so some user functions have no names");
    missed_ += std::exchange(unanswered_, 0) + std::exchange(questions_, 0);
  }

 private:
  const Mapping* kernel_mapping(uint64_t address) override { return kernel_->kernel_mapping(address); }
  std::optional<std::string_view> kernel_string(uint64_t address) override {
    return kernel_->kernel_string(address);
  }

  const Symbol* symbol(const Module& module, uint64_t offset) override {
    if (module.in_kernel()) return kernel_->symbol(module, offset);
    const Symbol* known = cache_.find(module.key, offset);
    if (known != nullptr) return known;
    const bool is_asked = work_.ask(module, offset);
    ++(is_asked ? questions_ : missed_);
    has_dropped_ |= !is_asked;
    return nullptr;
  }

  void hand_over(bool is_urgent = false) {
    resolver_.start({work_.take(), std::exchange(is_tick_due_, false), is_urgent});
    unanswered_ = std::exchange(questions_, 0);
    if (unanswered_ > 0) resolver_.wake_when_idle();
    is_idle_ = is_stuck_ = false;
  }

  // Returns whether the resolver has made progress.
  bool collect(TraceWriter& writer, Duration patience = {}) {
    SymbolResolver::Progress progress = resolver_.take(patience);
    is_idle_ = progress.is_idle;
    missed_ += progress.missed;
    for (auto& [key, found] : progress.answers) {
      writer.add_symbol({.key = key}, found);
      cache_.add(key, std::move(found));
    }
    return is_idle_ || !progress.answers.empty();
  }

  bool wait_until_idle(TraceWriter& writer) {
    if (!is_idle_) collect(writer);
    while (!is_idle_ && !is_stuck_) is_stuck_ = !collect(writer, kPatienceWithReaders);
    return is_idle_;
  }

  size_t bytes_;
  SymbolSource* kernel_ = nullptr;
  SymbolCache cache_;
  SymbolWork work_;
  uint64_t questions_ = 0;  // the number of offsets in work_
  uint64_t missed_ = 0;
  bool has_dropped_ = false;
  Time next_retry_{};
  bool is_tick_due_ = false;

  SymbolResolver resolver_;
  bool is_idle_ = true;
  uint64_t unanswered_ = 0;  // the number of offsets in the resolver's batch
  bool is_stuck_ = false;    // a wait for that batch has timed out
};

}  // namespace

std::unique_ptr<Extension> make_user_symbols(std::optional<uint64_t> max_memory, Allowance share,
                                             Inbox& inbox) {
  constexpr uint64_t kMiB = 1 << 20;
  const uint64_t bytes = max_memory ? std::clamp(*max_memory / 12, kMiB / 2, 256 * kMiB) : 5 * kMiB;
  return std::make_unique<UserSymbols>(bytes, std::move(share), inbox);
}

}  // namespace kreel::recorder
