// One stage of a trace-to-trace copy (see trace_copy.h). By default each hook passes its input on unchanged.
// A stage overrides only the hooks that it needs, and calls the default for whatever it lets through or adds.
#pragma once

#include <vector>

#include "format/model/event.h"
#include "format/model/gap.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// Describes the copy. Each stage may change it in start().
struct CopyPlan {
  // Types keep their ids, and new ones go at the end. A stage that changes a type's fields must pass on
  // records that fit the new ones.
  TraceInfo info;
  // The time range to read and copy. A stage must not pass on an event outside it.
  TimeRange range;
  // Whether the copy is marked as finished. If unset, it follows the source.
  std::optional<bool> complete;
};

class Rewrite {
 public:
  virtual ~Rewrite() = default;

  // Called once, before any other hook. `plan` has the changes of the earlier stages.
  virtual void start(CopyPlan& /*plan*/) {}

  // Called in time order. An event that is passed on need only be valid during the call. To change one
  // event's stack here, pass on an OwnedStack.
  virtual void on_event(const Event& event) { next_->on_event(event); }
  virtual void on_gap(const Gap& gap) { next_->on_gap(gap); }
  // No event before `watermark` will follow. Always called before the first event, and at the end.
  virtual void on_time(Time watermark) { next_->on_time(watermark); }

  // Changes the frames, innermost first, of a stack that came through this stage. The result is cached, so it
  // must depend only on the frames. New mappings must be valid until the next call.
  virtual void change_stack(std::vector<Location>& /*frames*/) {}

  // Returns the symbol at an offset in a module, both as this stage passes them on. Valid until the next
  // call. After a null result it is called again later, because symbols can come after their events.
  virtual const Symbol* symbol(const Module& module, uint64_t offset) {
    return previous_->symbol(module, offset);
  }

  // Makes `next` the stage after this one.
  void link(Rewrite& next) {
    next_ = &next;
    next.previous_ = this;
  }

 private:
  Rewrite* previous_ = nullptr;
  Rewrite* next_ = nullptr;
};

// The id of the type with this name and these fields, which is added if the copy has none.
inline TypeId find_or_add_type(TraceInfo& info, const EventType& type) {
  for (const EventType& known : info.types) {
    if (known.name == type.name && known.fields == type.fields) return known.id;
  }
  return info.add_type(type);
}

// A note that a stage adds. None of its fields may point to a symbol or a string.
inline Event note_event(Time time, const EventType& type, const Task& task, Record record,
                        const Stack* stack = nullptr) {
  class NoPointees final : public SymbolSource {
    const Mapping* kernel_mapping(uint64_t /*address*/) override { return nullptr; }
    const Symbol* symbol(const Module& /*module*/, uint64_t /*offset*/) override { return nullptr; }
    std::optional<std::string_view> kernel_string(uint64_t /*address*/) override { return std::nullopt; }
  };
  static NoPointees no_pointees;
  return {time, &type, &task, stack, record, &no_pointees, Cpu::none};
}

}  // namespace kreel::analyzer
