#include "analyzer/query/sql/percentiles.h"

#include <algorithm>
#include <cmath>

namespace kreel::analyzer::sql {
namespace {

constexpr size_t kMostValues = 250'000'000;

struct Sample {
  std::vector<double> values;
  double percent = 0;
};

// SQLite keeps a pointer for each group, which starts as null.
Sample** sample_of(sqlite3_context* context) {
  return static_cast<Sample**>(sqlite3_aggregate_context(context, sizeof(Sample*)));
}

bool is_number(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

void add_value(sqlite3_context* context, int count, sqlite3_value** arguments) try {
  const double percent = count == 1 ? 50 : is_number(arguments[1]) ? sqlite3_value_double(arguments[1]) : -1;
  if (percent < 0 || percent > 100)
    return sqlite3_result_error(context, "percentile(x, p) needs a p from 0 to 100", -1);
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  if (!is_number(arguments[0]))
    return sqlite3_result_error(context, "median() and percentile() take numbers, and not text", -1);
  Sample** sample = sample_of(context);
  if (sample == nullptr) throw std::bad_alloc();
  if (*sample == nullptr) *sample = new Sample{.percent = percent};
  if ((*sample)->percent != percent)
    return sqlite3_result_error(context, "percentile(x, p) needs the same p in every row", -1);
  if ((*sample)->values.size() == kMostValues)
    return sqlite3_result_error(context, "median() and percentile() take up to 250 million values in a group",
                                -1);
  (*sample)->values.push_back(sqlite3_value_double(arguments[0]));
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

// Interpolates between the two nearest values.
void give_percentile(sqlite3_context* context) {
  Sample** kept = sample_of(context);
  const std::unique_ptr<Sample> sample(kept != nullptr ? *kept : nullptr);
  if (!sample || sample->values.empty()) return;
  std::vector<double>& values = sample->values;
  const double position = sample->percent / 100 * static_cast<double>(values.size() - 1);
  const auto low = values.begin() + static_cast<ptrdiff_t>(position);
  std::ranges::nth_element(values, low);
  const double high = low + 1 == values.end() ? *low : *std::min_element(low + 1, values.end());
  sqlite3_result_double(context, std::lerp(*low, high, position - std::floor(position)));
}

}  // namespace

void add_percentiles(sqlite3* connection) {
  for (const auto& [name, count] : {std::pair{"median", 1}, std::pair{"percentile", 2}}) {
    check(connection, sqlite3_create_function(connection, name, count, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                              nullptr, nullptr, &add_value, &give_percentile));
  }
}

}  // namespace kreel::analyzer::sql
