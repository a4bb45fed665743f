// The contents of one signal:signal_generate event.
#pragma once

#include <array>
#include <optional>

#include "analyzer/replay/stack_table.h"
#include "format/model/event.h"

namespace kreel::analyzer {

struct SentSignal {
  enum class Origin : uint8_t { task, kernel, interrupt };
  // The kernel's TRACE_SIGNAL_ values, and "unknown" for kernels that do not report a result.
  static constexpr std::array kResults{"queued", "ignored", "coalesced", "overflow", "queued without info",
                                       "unknown"};
  static constexpr size_t kIgnored = 1, kCoalesced = 2, kOverflow = 3, kUnknownResult = 5;

  Time time{};
  Cpu cpu = Cpu::none;
  int64_t number = 0;
  int64_t code = 0;
  Origin origin = Origin::task;
  Task sender;  // unset if the origin is an interrupt
  Task target;
  std::optional<bool> to_process;
  size_t result = kUnknownResult;
  StackId stack = StackId::none;
};

class SentSignalReader {
 public:
  // `type` must have the integer fields sig, code and pid.
  explicit SentSignalReader(const EventType& type);

  // Does not fill in the stack or the target's pid.
  SentSignal read(const Event& event) const;

 private:
  const Field &number_, &code_, &tid_;
  const Field *comm_, *group_, *result_, *flags_;
};

}  // namespace kreel::analyzer
