#include "analyzer/query/sql/functions.h"

#include <fmt/core.h>

#include "analyzer/models/kernel/syscall_names.h"

namespace kreel::analyzer::sql {
namespace {

std::string address(const TraceInfo& /*info*/, int64_t number) {
  return fmt::format("{:#x}", static_cast<uint64_t>(number));
}

std::string as_unsigned(const TraceInfo& /*info*/, int64_t number) {
  return std::to_string(static_cast<uint64_t>(number));
}

std::string name_of_syscall(const TraceInfo& info, int64_t number) {
  return syscall_name(info.architecture, number);
}

std::string name_of_32_bit_syscall(const TraceInfo& info, int64_t number) {
  return syscall_name(architecture_of_32_bit(info.architecture), number);
}

// Accepts either sign, because a system call returns the negated error number.
std::string name_of_error(const TraceInfo& info, int64_t number) {
  return errno_name(info.architecture, number < 0 ? -std::max(number, -INT64_MAX) : number);
}

int64_t log2_bucket(const TraceInfo& /*info*/, int64_t number) {
  return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(number, 0))));
}

// Each takes one number, and gives null for anything else.
template <auto function>
void call(sqlite3_context* context, int /*count*/, sqlite3_value** values) try {
  const int type = sqlite3_value_numeric_type(values[0]);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  const auto result =
      function(*static_cast<const TraceInfo*>(sqlite3_user_data(context)), sqlite3_value_int64(values[0]));
  if constexpr (std::is_integral_v<decltype(result)>) {
    set_result(context, Cell::integer(result));
  } else {
    set_result(context, Cell::text(result));
  }
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

}  // namespace

void add_functions(sqlite3* connection, const TraceInfo& info) {
  const auto add = [&](const char* name, auto* function) {
    check(connection, sqlite3_create_function(connection, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                              const_cast<TraceInfo*>(&info), function, nullptr, nullptr));
  };
  add("address", &call<address>);
  add("unsigned", &call<as_unsigned>);
  add("syscall_name", &call<name_of_syscall>);
  add("syscall32_name", &call<name_of_32_bit_syscall>);
  add("errno_name", &call<name_of_error>);
  add("log2_bucket", &call<log2_bucket>);
}

}  // namespace kreel::analyzer::sql
