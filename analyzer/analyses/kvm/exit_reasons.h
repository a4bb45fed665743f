// Why a virtual CPU left its guest, on VMX, SVM or arm64.
#pragma once

#include <optional>

#include "analyzer/replay/event_text/field_label.h"

namespace kreel::analyzer {

class ExitReasons {
 public:
  // Returns nothing if this kvm:kvm_exit has the fields of an unsupported architecture.
  static std::optional<ExitReasons> of(const EventType& exit);

  // A number that identifies the exit reason.
  uint64_t code(const Record& exit) const {
    return (kind_ != nullptr ? exit.integer(*kind_) << 32 : 0) |
           static_cast<uint32_t>(exit.integer(*reason_));
  }
  // The name that the recorded kernel prints, or else one from kreel's own lists. Slow.
  std::string name(const Record& exit) const;

  // The field with the address of the guest's instruction. Null if the event has none.
  const Field* address() const { return address_; }

 private:
  ExitReasons(const EventType& exit, const Field& reason, const Field* kind, bool is_arm);
  std::string x86_name(const Record& exit) const;
  std::string arm_name(const Record& exit) const;

  const Field* reason_;
  const Field* kind_;  // VMX or SVM; on Arm a trap, an interrupt or an error
  const Field* address_;
  bool is_arm_;
  FieldLabel reason_label_;
  FieldLabel kind_label_;
};

// Whether the guest exited because it was idle. The time until it resumes is then sleep, not overhead.
bool is_idle_exit(std::string_view name);

}  // namespace kreel::analyzer
