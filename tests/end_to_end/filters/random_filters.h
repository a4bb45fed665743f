#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace kreel::test {

// Makes filters whose constants lie at and around values that events really had, so that they split them.
// Some are deliberately invalid: a negative number for an unsigned field, or one too large for a signed one.
class RandomFilters {
 public:
  explicit RandomFilters(unsigned seed) : random_(seed) {}

  void observe_number(const std::string& field, uint64_t value) { seen_[field].numbers.push_back(value); }
  void observe_text(const std::string& field, std::string value) {
    seen_[field].texts.push_back(std::move(value));
  }

  std::string next() { return expression(3); }
  // With one character dropped, added or replaced; usually no longer valid.
  std::string next_mistyped();

 private:
  struct Values {
    std::vector<uint64_t> numbers;
    std::vector<std::string> texts;
  };

  size_t below(size_t limit) { return random_() % limit; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string pick(std::initializer_list<std::string> choices) { return pick(std::vector(choices)); }

  std::string expression(int depth);
  std::string comparison();
  std::string number_near(uint64_t value);
  std::string pattern_near(std::string text);

  std::mt19937 random_;
  std::map<std::string, Values> seen_;
};

}  // namespace kreel::test
