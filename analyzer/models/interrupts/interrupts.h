// The time that each CPU spent in interrupt handlers, softirqs and tasklets, from whichever of their entry
// and exit events were recorded.
#pragma once

#include "analyzer/models/pairing/pairing.h"
#include "analyzer/models/pairing/stage_type.h"

namespace kreel::analyzer {

enum class InterruptKind : uint8_t {
  irq,     // of a device
  vector,  // an interrupt of the CPU itself, such as its timer
  softirq,
  tasklet,  // runs inside a softirq, whose time includes it
};

std::string_view to_string(InterruptKind kind);

// Handlers are numbered from 0, in the order in which they first run.
enum class InterruptHandlerId : uint32_t {};

struct InterruptHandler {
  InterruptKind kind{};
  uint64_t number = 0;  // for a tasklet, the address of its function
  std::string name;
  const EventType* entry = nullptr;
};

// One run of a handler. A hard interrupt's span may lie inside a softirq's.
struct InterruptSpan {
  InterruptHandlerId handler{};
  Moment start;
  Time end{};
  StackId end_stack = StackId::none;
};

class Interrupts {
 public:
  using SpanHandler = std::function<void(const InterruptSpan&)>;

  // For Replay::model.
  explicit Interrupts(Replay& replay);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;

  // The entry and exit events that it pairs. Empty if the trace has none.
  const std::vector<const EventType*>& types() const { return types_; }
  void keep_stacks() { keeps_stacks_ = true; }
  // Called as each span ends, whatever the selection.
  void on_span(SpanHandler handler) { listeners_.push_back(std::move(handler)); }

  const InterruptHandler& handler(InterruptHandlerId id) const { return handlers_[raw(id)]; }
  // The handlers that are still running, oldest first. These spans have no end.
  std::vector<InterruptSpan> open_spans() const;
  const Unpaired& unpaired() const { return unpaired_; }

 private:
  // An entry event with its exit. On one CPU, no handler interrupts another of the same source.
  struct Source {
    InterruptKind kind{};
    const Field* entry_number = nullptr;
    const Field* exit_number = nullptr;
    const Field* name = nullptr;  // tells apart the devices that share an interrupt line
    std::string part;             // see StagePair::part
  };

  void subscribe(const StagePair& pair, InterruptKind kind, std::string_view number_field);
  void on_entry(uint32_t source, const Event& event);
  void on_exit(uint32_t source, const Event& event);
  static std::string name_handler(const Source& source, const Event& entry);
  StackId stack_of(const Event& event) {
    return replay_.stacks().keep(keeps_stacks_ ? event.stack : nullptr);
  }

  Replay& replay_;
  bool keeps_stacks_ = false;
  std::vector<Source> sources_;
  std::vector<const EventType*> types_;
  std::vector<SpanHandler> listeners_;
  std::vector<InterruptHandler> handlers_;
  // By the source, the number and a hash of the name.
  absl::flat_hash_map<std::tuple<uint32_t, uint64_t, size_t>, InterruptHandlerId> handler_ids_;
  Pairing<std::pair<uint32_t, Cpu>, InterruptHandlerId, Reach::same_cpu> running_;
  Unpaired unpaired_;
};

}  // namespace kreel::analyzer
