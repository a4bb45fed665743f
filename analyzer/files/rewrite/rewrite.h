// One stage of a trace-to-trace copy (see trace_copy.h). Each hook's default passes its part on unchanged,
// so a stage overrides only what it filters or changes, and calls the default for what it lets through or
// adds.
#pragma once

#include <vector>

#include "format/model/event.h"
#include "format/model/gap.h"
#include "format/model/trace_info.h"

namespace kreel::analyzer {

// What the copy is to be.
struct CopyPlan {
  // Types keep their ids, and new ones go at the end. A stage that changes a type's fields must pass on
  // records that fit the new ones.
  TraceInfo info;
  // What to read, and so the time that the copy holds. An event outside it must not be passed on.
  TimeRange range;
  // Whether the copy reads as ended by its writer. Unset: as the source does.
  std::optional<bool> complete;
};

class Rewrite {
 public:
  virtual ~Rewrite() = default;

  // First, once. `plan` is as the earlier stages left it.
  virtual void start(CopyPlan& /*plan*/) {}

  // In time order. What is passed on need only last for the call. To change a stack here, pass on an
  // OwnedStack.
  virtual void on_event(const Event& event) { next_->on_event(event); }
  virtual void on_gap(const Gap& gap) { next_->on_gap(gap); }
  // Nothing earlier is to come. Always called before the first event, and at the end.
  virtual void on_time(Time watermark) { next_->on_time(watermark); }

  // Changes the frames of a stack, innermost first, that came through this stage. Asked about once for each
  // distinct stack, so the result must depend on the frames alone. New mappings must last until the next
  // call.
  virtual void change_stack(std::vector<Location>& /*frames*/) {}

  // The symbol at an offset of a module, both as this stage passes them on; valid until the next call. Where
  // there is none it is asked again later, as symbols can follow their events.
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

// For an event that a stage makes up, if no field of it points anywhere.
class NoPointees final : public SymbolSource {
  const Mapping* kernel_mapping(uint64_t /*address*/) override { return nullptr; }
  const Symbol* symbol(const Module& /*module*/, uint64_t /*offset*/) override { return nullptr; }
  std::optional<std::string_view> kernel_string(uint64_t /*address*/) override { return std::nullopt; }
};

}  // namespace kreel::analyzer
