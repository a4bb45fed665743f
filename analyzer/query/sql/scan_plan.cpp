#include "analyzer/query/sql/scan_plan.h"

#include <algorithm>
#include <cmath>

#include "format/base/limits.h"

namespace kreel::analyzer::sql {
namespace {

bool bounds_below(int op) { return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE; }
bool bounds_above(int op) { return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE; }

std::optional<Term> find_term(const RowTable& table, sqlite3_index_info& info, int index) {
  const auto& constraint = info.aConstraint[index];
  if (constraint.usable == 0 || constraint.iColumn < 0) return std::nullopt;
  Term term{static_cast<size_t>(constraint.iColumn), constraint.op};
  const RowColumn& column = table.columns[term.column];
  const bool is_range = bounds_below(term.op) || bounds_above(term.op);
  if (term.op != SQLITE_INDEX_CONSTRAINT_EQ && (!is_range || has_bytes(column.kind))) return std::nullopt;
  if (sqlite3_stricmp(sqlite3_vtab_collation(&info, index), "BINARY") != 0) return std::nullopt;

  term.is_list = sqlite3_vtab_in(&info, index, -1) != 0;
  if (term.is_list) {
    // Take an IN list whole or not at all. Otherwise SQLite would start one replay for each value.
    if (column.limit != ColumnLimit::cpu && column.limit != ColumnLimit::event) return std::nullopt;
    sqlite3_vtab_in(&info, index, 1);
  }
  sqlite3_value* literal = nullptr;
  term.may_vary = !term.is_list && sqlite3_vtab_rhs_value(&info, index, &literal) != SQLITE_OK;
  return term;
}

bool is_bounded(const ScanPlan& plan, size_t column, bool (*on_side)(int)) {
  return std::ranges::any_of(plan.terms, [&](const Term& term) {
    return term.column == column && term.may_vary && on_side(term.op);
  });
}

bool is_window(const ScanPlan& plan, size_t column) {
  return is_bounded(plan, column, bounds_below) && is_bounded(plan, column, bounds_above);
}

// Comparisons with literals lower the estimate only a little, so that the join conditions decide the order of
// the tables. The inner table should be the one whose rows an index can find.
void estimate(const RowTable& table, const ScanPlan& plan, sqlite3_index_info& info) {
  constexpr double kRows = 1e6, kLookup = 20;
  double rows = kRows;
  for (const Term& term : plan.terms) {
    const RowColumn& column = table.columns[term.column];
    const bool has_few_values =
        column.key == "cpu" || column.key == "state" || column.limit == ColumnLimit::event;
    const bool is_equality = term.op == SQLITE_INDEX_CONSTRAINT_EQ;
    const bool is_narrow = term.may_vary && (is_equality ? !has_few_values : is_window(plan, term.column));
    rows /= is_narrow ? 100 : 2;
  }
  info.estimatedRows = static_cast<sqlite3_int64>(std::max(rows, 1.0));
  info.estimatedCost = rows + kLookup;
}

void promise_order(const RowTable& table, ScanPlan& plan, sqlite3_index_info& info) {
  if (info.nOrderBy != 1 || info.aOrderBy[0].iColumn < 0) return;
  const Order order{static_cast<size_t>(info.aOrderBy[0].iColumn), info.aOrderBy[0].desc != 0};
  const RowColumn& column = table.columns[order.column];
  const bool is_natural = column.limit == ColumnLimit::time && !order.descends;
  // An index finds "the last row before this one" in one step, while SQLite would sort for every outer row.
  if (!is_natural && !is_bounded(plan, order.column, order.descends ? bounds_above : bounds_below)) return;
  plan.order = order;
  plan.needs_copy = !is_natural;
  info.orderByConsumed = 1;
}

struct Interval {
  int64_t first = INT64_MIN;
  int64_t last = INT64_MAX;
};

// The integers, within the range of times, that may pass the comparison. SQLite reads text as a number if it
// can, and any other text is greater than all numbers.
Interval passing(int op, sqlite3_value* given) {
  constexpr int64_t kFar = to_ns(kEndOfTime);
  const std::unique_ptr<sqlite3_value, Releaser<sqlite3_value_free>> value(sqlite3_value_dup(given));
  if (!value) throw std::bad_alloc();
  const int type = sqlite3_value_numeric_type(value.get());
  if (type == SQLITE_NULL) return {kFar, -kFar};
  Interval near{kFar, kFar};
  if (type == SQLITE_INTEGER) {
    near.first = near.last = std::clamp<int64_t>(sqlite3_value_int64(value.get()), -kFar, kFar);
  } else if (type == SQLITE_FLOAT) {
    const double number = std::clamp(sqlite3_value_double(value.get()), -0x1p62, 0x1p62);
    near = {std::clamp(static_cast<int64_t>(std::floor(number)), -kFar, kFar),
            std::clamp(static_cast<int64_t>(std::ceil(number)), -kFar, kFar)};
  }
  return {bounds_above(op) ? -kFar : near.first, bounds_below(op) ? kFar : near.last};
}

void for_each_value(const Term& term, sqlite3_value* given,
                    const std::function<void(sqlite3_value*)>& visit) {
  if (!term.is_list) return visit(given);
  sqlite3_value* value = nullptr;
  int status = sqlite3_vtab_in_first(given, &value);
  for (; status == SQLITE_OK; status = sqlite3_vtab_in_next(given, &value)) visit(value);
  if (status != SQLITE_DONE) throw std::runtime_error(sqlite3_errstr(status));
}

template <typename T>
void narrow(std::optional<std::vector<T>>& allowed, std::vector<T> more) {
  if (allowed) std::erase_if(more, [&](const T& one) { return !std::ranges::binary_search(*allowed, one); });
  std::ranges::sort(more);
  allowed = std::move(more);
}

void limit_cpus(const Term& term, sqlite3_value* given, RowLimits& limits) {
  std::vector<Cpu> cpus;
  for_each_value(term, given, [&](sqlite3_value* value) {
    const auto [first, last] = passing(term.op, value);
    for (int64_t cpu = std::max<int64_t>(first, 0); cpu <= last && cpu < kreel::limits::kCpus; ++cpu)
      cpus.push_back(Cpu{static_cast<uint32_t>(cpu)});
  });
  narrow(limits.cpus, std::move(cpus));
}

// SQLite may convert an event name to compare it with a number, so only text values narrow the limits.
void limit_events(const Term& term, sqlite3_value* given, RowLimits& limits) {
  std::vector<std::string> names;
  bool is_all_text = true;
  for_each_value(term, given, [&](sqlite3_value* value) {
    if (sqlite3_value_type(value) != SQLITE_TEXT) {
      is_all_text = false;
      return;
    }
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    names.emplace_back(text, static_cast<size_t>(sqlite3_value_bytes(value)));
  });
  if (is_all_text) narrow(limits.events, std::move(names));
}

}  // namespace

std::optional<size_t> ScanPlan::range_column() const {
  std::optional<size_t> best;
  for (const Term& term : terms) {
    if (term.op == SQLITE_INDEX_CONSTRAINT_EQ || !term.may_vary) continue;
    if (!best || is_window(*this, term.column)) best = term.column;
  }
  return best;
}

std::optional<Overlap> ScanPlan::overlap() const {
  const auto find = [&](bool (*on_side)(int)) {
    const auto is_it = [&](const Term& term) { return term.may_vary && on_side(term.op); };
    return static_cast<size_t>(std::ranges::find_if(terms, is_it) - terms.begin());
  };
  const Overlap found{find(bounds_above), find(bounds_below)};
  const bool has_both = std::max(found.start_term, found.end_term) < terms.size();
  return has_both && !order && !is_window(*this, *range_column()) ? std::optional(found) : std::nullopt;
}

ScanPlan make_plan(const RowTable& table, sqlite3_index_info& info) {
  ScanPlan plan;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if ((info.colUsed >> std::min<size_t>(column, 63) & 1) != 0) plan.columns.push_back(column);
  }
  for (int i = 0; i < info.nConstraint; ++i) {
    const std::optional<Term> term = find_term(table, info, i);
    if (!term) continue;
    plan.terms.push_back(*term);
    info.aConstraintUsage[i].argvIndex = static_cast<int>(plan.terms.size());
  }
  promise_order(table, plan, info);
  estimate(table, plan, info);
  return plan;
}

RowLimits find_limits(const RowTable& table, const ScanPlan& plan, std::span<sqlite3_value*> values,
                      Time origin) {
  RowLimits limits;
  for (size_t i = 0; i < plan.terms.size(); ++i) {
    const Term& term = plan.terms[i];
    const ColumnLimit limit = table.columns[term.column].limit;
    if (limit == ColumnLimit::cpu) limit_cpus(term, values[i], limits);
    if (limit == ColumnLimit::event) limit_events(term, values[i], limits);
    if (limit == ColumnLimit::time) {
      const auto [first, last] = passing(term.op, values[i]);
      limits.first = std::max(limits.first, origin + Duration{first});
      limits.last = std::min(limits.last, origin + Duration{last});
    }
  }
  return limits;
}

}  // namespace kreel::analyzer::sql
