#include <kreel/trace.h>

#include <utility>

#include "analyzer/api/access.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/partial_recording.h"
#include "format/base/strings.h"
#include "format/recording/selectors/bpf_filter.h"

namespace kreel::v1 {

const TraceReader& Access::reader_for_a_pass(const Trace& trace) {
  Trace::State& state = *trace.state_;
  if (!state.reader.is_file() && std::exchange(state.is_used_up, true))
    throw Error(state.reader.name() + " is a pipe, and can be replayed only once");
  return state.reader;
}

const kreel::EventType& Access::inner(EventType type, const TraceInfo& info) {
  const kreel::EventType& found = inner(type);
  if (raw(found.id) >= info.types.size() || &info.type(found.id) != &found)
    throw Error("the type " + found.name + " is from another Trace");
  return found;
}

std::string_view Field::name() const { return Access::inner(*this).name; }
bool Field::is_text() const { return Access::inner(*this).holds_text(); }
bool Field::is_signed() const { return Access::inner(*this).is_signed; }
size_t Field::count() const { return is_text() ? 0 : Access::inner(*this).slot_count; }

std::string_view EventType::name() const { return Access::inner(*this).name; }
bool EventType::is_sample() const { return Access::inner(*this).is_sample(); }
std::string_view EventType::filter() const { return Access::inner(*this).filter; }

std::vector<Field> EventType::fields() const {
  const kreel::EventType& type = Access::inner(*this);
  std::vector<Field> all;
  for (const kreel::Field& field : type.fields) all.push_back(Access::wrap(type, field));
  return all;
}

std::optional<Field> EventType::find_field(std::string_view name) const {
  const kreel::EventType& type = Access::inner(*this);
  const kreel::Field* found = type.find_field(name);
  return found != nullptr ? std::optional(Access::wrap(type, *found)) : std::nullopt;
}

Field EventType::field(std::string_view name) const {
  if (const auto found = find_field(name)) return *found;
  const kreel::EventType& type = Access::inner(*this);
  throw Error(type.name + " has no field '" + std::string(name) + "'" +
              did_you_mean(name, type.field_names()));
}

Trace::Trace(const std::string& path)
    : state_(with_public_errors([&] { return std::make_unique<State>(State{analyzer::open_trace(path)}); })) {
}
Trace::Trace(Trace&&) noexcept = default;
Trace& Trace::operator=(Trace&&) noexcept = default;
Trace::~Trace() = default;

std::string_view Trace::host() const { return state_->reader.info().host; }
std::string_view Trace::kernel_release() const { return state_->reader.info().kernel_release; }
std::string_view Trace::architecture() const { return state_->reader.info().architecture; }

std::vector<EventType> Trace::types() const {
  std::vector<EventType> all;
  for (const kreel::EventType& type : state_->reader.info().types) all.push_back(Access::wrap(type));
  return all;
}

EventType Trace::type(std::string_view name) const {
  const auto found = state_->reader.info().types_named(name);
  if (found.empty()) throw Error(state_->reader.name() + " has no event " + std::string(name));
  return Access::wrap(*found.front());
}

bool Trace::sees_all(EventType type) const {
  const TraceInfo& info = state_->reader.info();
  const kreel::EventType& inner = Access::inner(type, info);
  return info.sees_all_tasks(inner) && info.sees_all_cpus(inner) && !analyzer::is_thinned(inner) &&
         !is_bpf_filtered(inner);
}

}  // namespace kreel::v1
