// An open trace, and the types of event that it holds.
#pragma once

#include <kreel/base.h>

#include <memory>
#include <optional>
#include <vector>

namespace kreel::v1 {

struct Access;

// Look a field up once, and use it to read each event. It is valid as long as its Trace exists.
class KREEL_API Field {
 public:
  std::string_view name() const;
  // True for text or bytes, false for integers.
  bool is_text() const;
  bool is_signed() const;
  // How many integers it holds: 1, unless it is an array. 0 for text.
  size_t count() const;

 private:
  friend Access;
  Field(const void* type, const void* field) : type_(type), field_(field) {}

  const void* type_;
  const void* field_;
};

// A tracepoint that was recorded twice, with different filters, gives two types with the same name. A type is
// valid as long as its Trace exists.
class KREEL_API EventType {
 public:
  // "sched:sched_switch", "kprobe:free_percpu", "cpu-clock", "kreel:mark"
  std::string_view name() const;
  // False for the notes that kreel itself writes.
  bool is_sample() const;
  // The filter that the kernel applied while recording; empty if there was none.
  std::string_view filter() const;

  std::vector<Field> fields() const;
  std::optional<Field> find_field(std::string_view name) const;
  // Throws Error if there is none.
  Field field(std::string_view name) const;

  bool operator==(const EventType&) const = default;

 private:
  friend Access;
  explicit EventType(const void* type) : type_(type) {}

  const void* type_;
};

// A file can be replayed any number of times, even from several threads at once. A pipe can be replayed once.
class KREEL_API Trace {
 public:
  // Opens a trace or a perf.data, which may be gzipped. "-" is standard input. Throws Error.
  explicit Trace(const std::string& path);
  Trace(Trace&&) noexcept;
  Trace& operator=(Trace&&) noexcept;
  ~Trace();

  std::string_view host() const;
  std::string_view kernel_release() const;
  std::string_view architecture() const;

  std::vector<EventType> types() const;
  // The first type with this name. Throws Error if there is none.
  EventType type(std::string_view name) const;
  // Whether every event that passed the type's filter was recorded: for every task, on every CPU, and not
  // thinned by a period, a frequency or a BPF program. If not, a missing event proves nothing.
  bool sees_all(EventType type) const;

 private:
  friend Access;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kreel::v1
