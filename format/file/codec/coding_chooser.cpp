#include "format/file/codec/coding_chooser.h"

#include <algorithm>
#include <cstring>

#include "format/file/codec/predictors.h"

namespace kreel {
namespace {

constexpr size_t kQuickTrialRows = 2048;
constexpr size_t kFewestTrialRows = 32;
// An event can have hundreds of slots, so only the first keys (site and tid) and the nearest ones are tried.
constexpr size_t kFirstKeys = 2;
constexpr size_t kNearestKeys = 14;

bool is_constant(Values values) {
  return values.size() < 2 ||
         std::memcmp(values.data(), &values[1], values.size_bytes() - sizeof(uint64_t)) == 0;
}

// A coding is reused for this many times its trial's rows. Early trials see start-up, so they expire sooner.
size_t reuse_factor(unsigned trials) { return size_t{16} << 2 * std::min(trials, 3U); }

}  // namespace

CodingChooser::CodingChooser(Effort effort) : effort_(effort), compressor_(effort == Effort::quick ? 1 : 6) {}

Coding CodingChooser::choose(uint64_t identity, Values values, std::span<const Values> keys, bool noise) {
  if (is_constant(values)) return {Predictor::constant};
  if (values.size() < kFewestTrialRows) return {Predictor::previous};
  if (effort_ == Effort::thorough) return try_all(values, keys, noise);

  const size_t rows = std::min(values.size(), kQuickTrialRows);
  Choice& choice = choices_[identity];
  const bool lacks_key = choice.coding.uses_key() && keys[choice.coding.key].empty();
  if (lacks_key || rows >= 2 * choice.rows || choice.used >= choice.rows * reuse_factor(choice.trials)) {
    std::vector<Values> last_keys;
    for (const Values key : keys) last_keys.push_back(key.empty() ? key : key.last(rows));
    choice = {
        .coding = try_all(values.last(rows), last_keys, noise), .rows = rows, .trials = choice.trials + 1};
  }
  choice.used += values.size();
  return choice.coding;
}

// The codings that are fastest to encode and decode come first, so they win a tie.
std::vector<Coding> CodingChooser::candidates(Values values, std::span<const Values> keys) {
  std::vector<Coding> all{{Predictor::zero}, {Predictor::previous}};
  for (const Predictor predictor : {Predictor::copy, Predictor::keyed}) {
    for (const Coding coding : best_keys(predictor, values, keys)) all.push_back(coding);
  }
  for (size_t i = 0, count = all.size(); i < count; ++i) all.push_back({all[i].predictor, true, all[i].key});
  if (!keys.empty()) all.push_back({Predictor::typical});
  return all;
}

Coding CodingChooser::try_all(Values values, std::span<const Values> keys, bool noise) {
  Coding best;
  size_t best_cost = SIZE_MAX;
  for (const Coding candidate : candidates(values, keys)) {
    if (const size_t size = cost(candidate, values, keys, noise); size < best_cost) {
      best = candidate;
      best_cost = size;
    }
  }
  return best;
}

// Returns the codings whose keys predict the most values correctly.
std::vector<Coding> CodingChooser::best_keys(Predictor predictor, Values values,
                                             std::span<const Values> keys) {
  std::vector<std::pair<size_t, uint16_t>> misses;
  for (size_t key = 0; key < keys.size(); ++key) {
    if (key >= kFirstKeys && (key + kNearestKeys < keys.size() || is_constant(keys[key]))) continue;
    size_t count = 0;
    predictors::with(predictor, keys[key], {}, buckets_, [&](auto model) {
      for (size_t row = 0; row < values.size(); ++row) {
        count += model.guess(row) != values[row] ? 1U : 0U;
        model.learn(values[row]);
      }
    });
    if (count < values.size() || predictor == Predictor::keyed) misses.emplace_back(count, key);
  }
  std::ranges::sort(misses);
  misses.resize(std::min<size_t>(misses.size(), effort_ == Effort::quick ? 1 : 3));
  std::vector<Coding> best;
  for (const auto& [count, key] : misses) best.push_back({predictor, false, key});
  return best;
}

size_t CodingChooser::cost(Coding coding, Values values, std::span<const Values> keys, bool noise) {
  compressed_.clear();
  compressor_.compress(encoder_.encode(coding, values, coding.uses_key() ? keys[coding.key] : Values{}),
                       compressed_, noise);
  return compressed_.size();
}

}  // namespace kreel
