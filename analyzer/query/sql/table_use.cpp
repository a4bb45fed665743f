#include "analyzer/query/sql/table_use.h"

#include <algorithm>

namespace kreel::analyzer::sql {
namespace {

// However little a replay reads, it has an index to go through and a thread to start.
constexpr uint64_t kMostReplays = 32;

bool is_empty(const RowLimits& limits) {
  return limits.first > limits.last || (limits.cpus && limits.cpus->empty()) ||
         (limits.events && limits.events->empty());
}

}  // namespace

void TableUse::end_scan() {
  if (!scan_) return;
  const uint64_t before = query_.outcome.bytes_read;
  scan_.reset();
  cost_ += std::max(query_.outcome.bytes_read - before, query_.trace.file_size() / 2 / kMostReplays + 1);
}

// A limit that changes is dropped for good, so a copy is made again at most once for each.
bool TableUse::widen(const RowLimits& limits) {
  if (!steady_) steady_ = limits;
  bool has_changed = false;
  const auto compare = [&](auto member) {
    const auto unlimited = RowLimits{}.*member;
    auto& steady = (*steady_).*member;
    if (steady == limits.*member || steady == unlimited) return;
    steady = unlimited;
    has_changed = true;
  };
  compare(&RowLimits::first);
  compare(&RowLimits::last);
  compare(&RowLimits::cpus);
  compare(&RowLimits::events);
  return has_changed;
}

void TableUse::start(std::span<sqlite3_value*> values) {
  end_scan();
  has_row_ = false;
  const RowLimits limits = find_limits(table_, plan_, values, query_.trace.status().begin);
  if (is_empty(limits)) return;
  if (widen(limits)) copy_.reset();
  if (plan_.needs_copy || cost_ >= query_.trace.file_size() / 2) {
    if (!copy_) copy_.emplace(query_, table_, plan_, *steady_);
    found_ = copy_->find(values);
  } else {
    scan_.emplace(query_, table_, plan_.columns, limits);
  }
  next();
}

void TableUse::next() { has_row_ = scan_ ? scan_->next() : step(found_); }

Cell TableUse::cell(size_t column) const {
  const auto found = std::ranges::lower_bound(plan_.columns, column);
  if (found == plan_.columns.end() || *found != column)
    throw std::logic_error("SQLite did not plan a column");
  const auto position = found - plan_.columns.begin();
  return scan_ ? scan_->cell(static_cast<size_t>(position)) : column_cell(found_, static_cast<int>(position));
}

uint64_t TableUse::key() const {
  return scan_ ? scan_->key() : column_cell(found_, static_cast<int>(plan_.columns.size())).bits;
}

}  // namespace kreel::analyzer::sql
