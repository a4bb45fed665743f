// One value of a result, with a type that says how to show it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzer/results/call_stack.h"
#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel::analyzer {

// The type of a value decides how it is shown. A plain integer is a count, grouped in thousands in text.
struct Identifier {
  int64_t number = 0;
};
struct ByteCount {
  uint64_t bytes = 0;
  bool is_negative = false;  // of a change
};
struct Address {
  uint64_t address = 0;
};

struct Histogram {
  struct Bucket {
    uint64_t low = 0;  // [low, high)
    uint64_t high = 0;
    uint64_t count = 0;
  };
  bool of_durations = true;  // in nanoseconds
  std::vector<Bucket> buckets;
};

struct Table;
class SignedDistribution;

// Text is raw bytes, as in the trace, and each output escapes it in its own way. The default value is null in
// JSON. A Time is shown as counted from the report's origin.
struct Value {
  using Held = std::variant<std::monostate, bool, int64_t, uint64_t, double, Identifier, ByteCount, Address,
                            Duration, Time, std::string, std::vector<std::string>, CallStack, Histogram,
                            std::shared_ptr<const Table>, std::shared_ptr<const SignedDistribution>>;
  Held held;

  Value() = default;
  template <typename T>
    requires(!std::is_same_v<T, Value>)
  // NOLINTNEXTLINE(google-explicit-constructor): rows are lists of these
  Value(T value) : held(convert(std::move(value))) {}

  template <typename T>
  const T* get() const {
    return std::get_if<T>(&held);
  }
  bool is_null() const { return held.index() == 0; }

 private:
  template <typename T>
  static Held convert(T value) {
    if constexpr (std::is_same_v<T, Cpu> || std::is_same_v<T, Pid> || std::is_same_v<T, Tid>) {
      return raw(value) == static_cast<decltype(raw(value))>(-1) ? Held{} : Identifier{raw(value)};
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{value};
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return std::string(std::move(value));
    } else if constexpr (std::is_same_v<T, Table> || std::is_same_v<T, SignedDistribution>) {
      return std::make_shared<const T>(std::move(value));
    } else if constexpr (requires { value.has_value(); }) {
      return value ? convert(std::move(*value)) : Held{};
    } else {
      return value;
    }
  }
};

inline Value text_or_null(std::string_view text) { return text.empty() ? Value{} : Value{text}; }

// Words are aligned left in their column, and numbers right.
inline bool is_words(const Value& value) {
  return value.get<std::string>() != nullptr || value.get<std::vector<std::string>>() != nullptr ||
         value.get<bool>() != nullptr;
}

}  // namespace kreel::analyzer
