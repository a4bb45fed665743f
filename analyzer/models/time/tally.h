#pragma once

#include <algorithm>
#include <map>
#include <vector>

namespace kreel::analyzer {

// Adds up amounts by key. Equal amounts are ranked in the order of their first addition.
template <typename Key>
class Tally {
 public:
  struct Entry {
    Key key;
    double amount = 0;
  };

  void add(const Key& key, double amount) {
    if (amount <= 0) return;
    const auto [place, is_new] = places_.try_emplace(key, entries_.size());
    if (is_new) entries_.push_back({key});
    entries_[place->second].amount += amount;
    total_ += amount;
  }
  double total() const { return total_; }
  bool empty() const { return entries_.empty(); }
  // The key with the largest amount, or an empty key.
  Key top() const { return empty() ? Key{} : std::ranges::max_element(entries_, {}, &Entry::amount)->key; }
  // The largest first. Those below this share of the total are left out, except the first.
  std::vector<Entry> ranked(size_t most, double least_share = 0) const {
    std::vector<Entry> all = entries_;
    std::ranges::stable_sort(all, std::greater{}, &Entry::amount);
    while (all.size() > most || (all.size() > 1 && all.back().amount < least_share * total_)) all.pop_back();
    return all;
  }

 private:
  std::map<Key, size_t> places_;
  std::vector<Entry> entries_;
  double total_ = 0;
};

}  // namespace kreel::analyzer
