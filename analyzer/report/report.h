// What an analysis found, as typed tables. Text, JSON, CSV, HTML and the GUI are all drawn from this.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzer/symbols/call_stack.h"
#include "format/base/ids.h"
#include "format/base/time.h"

namespace kreel {

// The type of a value decides how it is shown. A plain integer is a count, grouped in thousands in text.
struct Identifier {
  int64_t number = 0;
};
struct ByteCount {
  uint64_t bytes = 0;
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
struct WallClock;

// Text is raw bytes, as in the trace: each output makes it safe in its own way. Nothing (the default) is
// null in JSON. A Time is shown as counted from the report's origin.
struct Value {
  using Held = std::variant<std::monostate, bool, int64_t, uint64_t, double, Identifier, ByteCount, Address,
                            Duration, Time, std::string, std::vector<std::string>, CallStack, Histogram,
                            std::shared_ptr<const Table>>;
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
    } else if constexpr (std::is_same_v<T, Table>) {
      return std::make_shared<const T>(std::move(value));
    } else if constexpr (requires { value.has_value(); }) {
      return value ? convert(std::move(*value)) : Held{};
    } else {
      return value;
    }
  }
};

struct Column {
  std::string key;    // in JSON and CSV; a promise to scripts. Times and durations end in "_ns".
  std::string title;  // in text; empty leaves the column out of it
};

// In text, a stack, a histogram or a table in a cell is drawn below its row.
struct Table {
  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
  std::string when_empty;  // shown in text in place of the table; if this is empty too, nothing is
  bool is_ranked = false;  // the first rows matter most, so --top may drop the rest
  bool is_map = false;     // in JSON an object, from the first column's text to the second's value
  size_t omitted_rows = 0;
};

// A figure about the whole: a top-level key in JSON, a line at the top in text.
struct Fact {
  std::string key;
  std::string title;  // empty leaves it out of text
  Value value;
};

enum class Severity : uint8_t { notice, warning, critical };

// Something wrong that the trace proves, for `diagnose` to rank among those of other analyses.
struct Finding {
  std::string kind;  // "leak", "soft-lockup"
  Severity severity = Severity::warning;
  double weight = 0;    // ranks findings of one severity: roughly, seconds of harm
  std::string summary;  // one sentence, in plain words
  Time start{};
  Time end{};
  Cpu cpu = Cpu::none;
  Tid tid = Tid::unknown;
  std::vector<std::string> evidence;
  CallStack stack;
  std::vector<std::string> command;  // that shows more: the words after "kreel", without the file
};

// A file that the user asked for, such as a heat map. The path "-" takes the report's place on standard
// output.
struct Attachment {
  std::string path;
  std::string content;
};

struct Report {
  std::vector<Fact> facts;
  std::vector<Table> tables;
  std::vector<std::string> warnings;
  std::vector<Finding> findings;
  std::vector<Attachment> attachments;
  // For what reads badly as tables: in text, this takes the place of the facts and tables.
  std::string prose;

  // Set by the framework.
  Time origin{};
  const WallClock* clock = nullptr;  // if text is to give times by it; the trace's own
  std::optional<TimeRange> interval;

  // Keeps the first rows of each ranked table.
  void keep_top(size_t rows);
};

}  // namespace kreel
