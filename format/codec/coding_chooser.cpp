#include "format/codec/coding_chooser.h"

#include <algorithm>

#include "format/codec/predictors.h"

namespace kreel {
namespace {

constexpr size_t kTrialRows = 8192;
constexpr size_t kFewestTrialRows = 32;
constexpr unsigned kUsesPerChoice = 64;
// An event can have hundreds of slots. The first keys (stack and task) and the nearest ones are what matter.
constexpr size_t kFirstKeys = 2;
constexpr size_t kNearestKeys = 14;

}  // namespace

Coding CodingChooser::choose(uint64_t identity, Values values, std::span<const Values> keys, bool noise) {
  if (std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end()) return {Predictor::constant};
  if (values.size() < kFewestTrialRows) return {Predictor::previous};

  const size_t rows = std::min(values.size(), kTrialRows);
  Choice& choice = choices_[identity];
  if (rows >= 2 * choice.rows || ++choice.uses >= kUsesPerChoice) {
    choice = {.coding = try_all(values.first(rows), keys, noise), .rows = rows};
  }
  return choice.coding;
}

Coding CodingChooser::try_all(Values values, std::span<const Values> keys, bool noise) {
  std::vector<Coding> candidates{{Predictor::zero}, {Predictor::previous}};
  if (!keys.empty()) {
    candidates.push_back(best_key(Predictor::copy, values, keys));
    candidates.push_back(best_key(Predictor::keyed, values, keys));
  }
  for (size_t i = 0, count = candidates.size(); i < count; ++i) {
    candidates.push_back({candidates[i].predictor, true, candidates[i].key});
  }
  if (!keys.empty()) candidates.push_back({Predictor::typical});

  // Ties go to the earlier candidate, which is the quicker to decode.
  Coding best;
  size_t best_cost = SIZE_MAX;
  for (const Coding candidate : candidates) {
    if (const size_t size = cost(candidate, values, keys, noise); size < best_cost) {
      best = candidate;
      best_cost = size;
    }
  }
  return best;
}

Coding CodingChooser::best_key(Predictor predictor, Values values, std::span<const Values> keys) {
  Coding best{predictor};
  size_t best_hits = 0;
  for (size_t key = 0; key < keys.size(); ++key) {
    if (key >= kFirstKeys && key + kNearestKeys < keys.size()) continue;
    size_t hits = 0;
    predictors::with(predictor, keys[key], {}, buckets_, [&](auto model) {
      for (size_t row = 0; row < values.size(); ++row) {
        if (model.guess(row) == values[row]) ++hits;
        model.learn(values[row]);
      }
    });
    if (hits > best_hits) {
      best.key = static_cast<uint16_t>(key);
      best_hits = hits;
    }
  }
  return best;
}

size_t CodingChooser::cost(Coding coding, Values values, std::span<const Values> keys, bool noise) {
  compressed_.clear();
  compressor_.compress(encoder_.encode(coding, values, coding.uses_key() ? keys[coding.key] : Values{}),
                       compressed_, noise);
  return compressed_.size();
}

}  // namespace kreel
