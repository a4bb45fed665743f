// What one signal:signal_generate says.
#pragma once

#include <array>
#include <optional>

#include "analyzer/replay/stack_table.h"
#include "format/model/event.h"

namespace kreel::analyzer {

struct SentSignal {
  enum class Origin : uint8_t { task, kernel, interrupt };
  // The kernel's TRACE_SIGNAL_ values, and one for kernels that do not say.
  static constexpr std::array kResults{"queued", "ignored", "coalesced", "overflow", "queued without info",
                                       "unknown"};
  static constexpr size_t kIgnored = 1, kCoalesced = 2, kOverflow = 3, kUnknownResult = 5;

  Time time{};
  Cpu cpu = Cpu::none;
  int64_t number = 0;
  int64_t code = 0;
  Origin origin = Origin::task;
  Task sender;  // nobody, in an interrupt
  Task target;
  std::optional<bool> to_process;
  size_t result = kUnknownResult;
  StackId stack = StackId::none;
};

class SentSignalReader {
 public:
  // The type has the integers sig, code and pid.
  explicit SentSignalReader(const EventType& type);

  // Without the stack, and the target's process.
  SentSignal read(const Event& event) const;

 private:
  const Field &number_, &code_, &tid_;
  const Field *comm_, *group_, *result_, *flags_;
};

}  // namespace kreel::analyzer
