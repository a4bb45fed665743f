#include "analyzer/query/sql/table_use.h"

#include <algorithm>

namespace kreel::analyzer::sql {
namespace {

// Copy after at most this many replays. Even a tiny one has to search the index and start a thread.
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

// Drops each limit that has changed, and returns whether any did. So each limit causes at most one new copy.
bool TableUse::widen(const RowLimits& limits) {
  if (!common_limits_) common_limits_ = limits;
  bool has_changed = false;
  const auto compare = [&](auto member) {
    const auto unlimited = RowLimits{}.*member;
    auto& common = (*common_limits_).*member;
    if (common == limits.*member || common == unlimited) return;
    common = unlimited;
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
    if (!copy_) copy_.emplace(query_, table_, plan_, *common_limits_);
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
