#include "analyzer/analyses/signals/sent_signal.h"

#include <algorithm>

#include "analyzer/analyses/signals/signal_names.h"
#include "format/system/kernel/common_flags.h"

namespace kreel::analyzer {

SentSignalReader::SentSignalReader(const EventType& type)
    : number_(*type.find_integer("sig")),
      code_(*type.find_integer("code")),
      tid_(*type.find_integer("pid")),
      comm_(type.find_text("comm")),
      group_(type.find_integer("group")),
      result_(type.find_integer("result")),
      flags_(type.find_integer("common_flags")) {}

SentSignal SentSignalReader::read(const Event& event) const {
  using Origin = SentSignal::Origin;
  const Record& record = event.record;
  SentSignal sent{event.time, event.cpu, record.signed_integer(number_), record.signed_integer(code_)};
  const bool interrupts =
      event.task->tid == Tid::idle || (flags_ && (record.integer(*flags_) & common_flags::kInterrupt));
  sent.origin = interrupts ? Origin::interrupt : is_from_syscall(sent.code) ? Origin::task : Origin::kernel;
  if (!interrupts) sent.sender = *event.task;
  sent.target = {.tid = Tid{static_cast<int32_t>(record.integer(tid_))},
                 .comm = Comm(comm_ != nullptr ? record.text(*comm_) : "")};
  if (group_ != nullptr) sent.to_process = record.integer(*group_) != 0;
  if (result_ != nullptr)
    sent.result = std::min<uint64_t>(record.integer(*result_), SentSignal::kUnknownResult);
  return sent;
}

}  // namespace kreel::analyzer
