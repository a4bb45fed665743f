#include <kreel/replay.h>

#include <utility>

#include "analyzer/api/access.h"

namespace kreel::v1 {
namespace {

const kreel::Field& checked(Field field, const kreel::Event& event, bool as_text) {
  const kreel::Field& inner = Access::inner(field);
  if (!Access::is_of(field, *event.type))
    throw Error("the field " + inner.name + " belongs to another type than this " + event.type->name);
  if (inner.holds_text() != as_text)
    throw Error("the field " + inner.name +
                (as_text ? " holds integers, not text" : " holds text, not integers"));
  return inner;
}

}  // namespace

EventType Event::type() const { return Access::wrap(*Access::inner(*this).type); }
Nanoseconds Event::time() const { return Access::inner(*this).time - Access::replay(*this).origin(); }
int Event::cpu() const { return static_cast<int>(Access::inner(*this).cpu); }
int Event::pid() const { return raw(Access::inner(*this).task->pid); }
int Event::tid() const { return raw(Access::inner(*this).task->tid); }
std::string_view Event::comm() const { return Access::inner(*this).task->comm.view(); }

StackId Event::stack() const {
  return StackId{raw(Access::replay(*this).stacks().keep(Access::inner(*this).stack))};
}

uint64_t Event::integer(Field field, size_t index) const {
  const kreel::Event& event = Access::inner(*this);
  const kreel::Field& inner = checked(field, event, false);
  if (index >= inner.slot_count)
    throw Error("the field " + inner.name + " has no element " + std::to_string(index));
  return event.record.element(inner, static_cast<uint32_t>(index));
}

std::string_view Event::text(Field field) const {
  const kreel::Event& event = Access::inner(*this);
  return event.record.text(checked(field, event, true));
}

Nanoseconds Gap::begin() const { return Access::inner(*this).begin - Access::replay(*this).origin(); }
Nanoseconds Gap::end() const { return Access::inner(*this).end - Access::replay(*this).origin(); }
int Gap::cpu() const { return static_cast<int>(Access::inner(*this).cpu); }
std::string_view Gap::reason() const { return to_string(Access::inner(*this).reason); }
uint64_t Gap::lost() const { return Access::inner(*this).lost; }

bool Gap::affects(EventType type) const {
  return Access::inner(*this).affects(Access::inner(type, Access::replay(*this).info()).id);
}

struct Replay::State {
  explicit State(const TraceReader& reader) : replay(reader, {}) {}

  void expect_not_run() const {
    if (has_run) throw Error("this Replay has already been run; make another");
  }

  analyzer::Replay replay;
  bool has_run = false;
};

Replay::Replay(const Trace& trace) : state_(std::make_unique<State>(Access::reader_for_a_pass(trace))) {}
Replay::~Replay() = default;

void Replay::on(EventType type, std::function<void(const Event&)> handler, Edges edges) {
  state_->expect_not_run();
  analyzer::Replay& replay = state_->replay;
  replay.on(
      Access::inner(type, replay.info()),
      [&replay, handler = std::move(handler)](const kreel::Event& event) {
        handler(Access::wrap(replay, event));
      },
      edges == Edges::include ? analyzer::Edges::include : analyzer::Edges::leave_out);
}

void Replay::on_gap(std::function<void(const Gap&)> handler) {
  state_->expect_not_run();
  analyzer::Replay& replay = state_->replay;
  replay.on_gap(
      [&replay, handler = std::move(handler)](const kreel::Gap& gap) {
        if (gap.reason != GapReason::standby || replay.uses_events_of(gap))
          handler(Access::wrap(replay, gap));
      },
      analyzer::Standby::include);
}

void Replay::run() {
  state_->expect_not_run();
  state_->has_run = true;
  with_public_errors([this] { state_->replay.run(); });
}

std::vector<Frame> Replay::frames(StackId stack) {
  analyzer::Replay& replay = state_->replay;
  if (raw(stack) > replay.stacks().size()) throw Error("the stack is from another Replay");
  std::vector<Frame> frames;
  for (analyzer::NamedFrame& frame :
       with_public_errors([&] { return replay.name(analyzer::StackId{raw(stack)}); })) {
    frames.push_back({std::move(frame.name), frame.has_symbol, frame.offset, frame.is_inlined,
                      std::move(frame.module), frame.address, frame.in_kernel, std::move(frame.file),
                      frame.line});
  }
  return frames;
}

std::vector<std::string> Replay::warnings() const { return analyzer::texts_of(state_->replay.warnings()); }

}  // namespace kreel::v1
