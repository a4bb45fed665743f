#pragma once

#include "format/model/event.h"
#include "format/system/events/event_format.h"

namespace kreel::fuzz {

// An event of a format, from any bytes as its raw record. Both outlive it.
class MadeEvent final : private SymbolSource {
 public:
  MadeEvent(const EventFormat& format, ByteSpan raw)
      : values_(format.type.slot_count), strings_(format.type.slot_count) {
    RecordDecoder(format).decode(raw, values_.data(), strings_.data());
    event_ = {
        .type = &format.type, .task = &task_, .record = {values_.data(), strings_.data()}, .symbols = this};
  }

  const Event& event() const { return event_; }

 private:
  const Mapping* kernel_mapping(uint64_t address) override { return address % 4 == 0 ? &kernel_ : nullptr; }
  const Symbol* symbol(const Module& /*module*/, uint64_t /*offset*/) override { return &symbol_; }
  std::optional<std::string_view> kernel_string(uint64_t /*address*/) override { return "\x1b[2Jtext"; }

  Task task_{Pid{7}, Tid{8}, {}, Comm("task")};
  Mapping kernel_{0, UINT64_MAX, 0,
                  std::make_shared<Module>(Module{.kind = ModuleKind::kernel, .name = "kernel"})};
  Symbol symbol_{0, UINT64_MAX, "function"};
  std::vector<uint64_t> values_;
  std::vector<std::string_view> strings_;
  Event event_;
};

}  // namespace kreel::fuzz
