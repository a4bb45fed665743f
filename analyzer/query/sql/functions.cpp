#include "analyzer/query/sql/functions.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/syscall_names.h"
#include "analyzer/replay/selection.h"
#include "analyzer/results/calendar.h"

namespace kreel::analyzer::sql {
namespace {

std::string address(const TraceReader& /*trace*/, int64_t number) {
  return fmt::format("{:#x}", static_cast<uint64_t>(number));
}

std::string as_unsigned(const TraceReader& /*trace*/, int64_t number) {
  return std::to_string(static_cast<uint64_t>(number));
}

std::string name_of_syscall(const TraceReader& trace, int64_t number) {
  return syscall_name(trace.info().architecture, number);
}

std::string name_of_32_bit_syscall(const TraceReader& trace, int64_t number) {
  return syscall_name(architecture_of_32_bit(trace.info().architecture), number);
}

// Accepts either sign, because a system call returns the negated error number.
std::string name_of_error(const TraceReader& trace, int64_t number) {
  return errno_name(trace.info().architecture, number < 0 ? -std::max(number, -INT64_MAX) : number);
}

int64_t log2_bucket(const TraceReader& /*trace*/, int64_t number) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(number, 0))));
}

Time time_in(const TraceReader& trace, int64_t since_start) {
  return trace.status().begin + Duration(std::clamp(since_start, -to_ns(kEndOfTime), to_ns(kEndOfTime)));
}

std::string wall_time(const TraceReader& trace, int64_t since_start) {
  return format_iso_time(trace.info().wall_clock, time_in(trace, since_start));
}

std::optional<int64_t> unix_ns(const TraceReader& trace, int64_t since_start) {
  return to_unix_ns(trace.info().wall_clock, time_in(trace, since_start));
}

void trace_time(sqlite3_context* context, int /*count*/, sqlite3_value** values) try {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
  const auto& trace = *static_cast<const TraceReader*>(sqlite3_user_data(context));
  if (text != nullptr)
    sqlite3_result_int64(context, (parse_trace_time(trace, text) - trace.status().begin).count());
} catch (const std::exception& error) {
  sqlite3_result_error(context, error.what(), -1);
}

// Each takes one number, and gives null for anything else.
template <auto function>
void call(sqlite3_context* context, int /*count*/, sqlite3_value** values) try {
  const int type = sqlite3_value_numeric_type(values[0]);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  const auto result =
      function(*static_cast<const TraceReader*>(sqlite3_user_data(context)), sqlite3_value_int64(values[0]));
  if constexpr (std::is_same_v<decltype(result), const std::string>) {
    set_result(context, result.empty() ? Cell{} : Cell::text(result));
  } else if (const std::optional<int64_t> number = result) {
    set_result(context, Cell::integer(*number));
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

}  // namespace

void add_functions(sqlite3* connection, const TraceReader& trace) {
  const auto add = [&](const char* name, auto* function) {
    check(connection, sqlite3_create_function(connection, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                              const_cast<TraceReader*>(&trace), function, nullptr, nullptr));
  };
  add("address", &call<address>);
  add("unsigned", &call<as_unsigned>);
  add("syscall_name", &call<name_of_syscall>);
  add("syscall32_name", &call<name_of_32_bit_syscall>);
  add("errno_name", &call<name_of_error>);
  add("log2_bucket", &call<log2_bucket>);
  add("wall_time", &call<wall_time>);
  add("unix_ns", &call<unix_ns>);
  add("trace_time", &trace_time);
}

}  // namespace kreel::analyzer::sql
