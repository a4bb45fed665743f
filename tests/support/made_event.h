#pragma once

#include <string>
#include <vector>

#include "format/model/event.h"

namespace kreel::test {

// One event whose fields are set by name, on a made-up kernel. Fields start as 0 or as empty.
class MadeEvent : private SymbolSource {
 public:
  // The kernel has `vfs_read` here, its module `ext4` has `ext4_sync`, and both are 0x40 bytes long.
  static constexpr uint64_t kKernelFunction = 0xffffffff81000100;
  static constexpr uint64_t kModuleFunction = 0xffffffffc0000100;
  // The constant "Start context switch".
  static constexpr uint64_t kKernelString = 0xffffffff82000000;

  explicit MadeEvent(EventType type);
  MadeEvent(const MadeEvent&) = delete;
  MadeEvent& operator=(const MadeEvent&) = delete;

  MadeEvent& number(std::string_view field, uint64_t value, uint32_t element = 0);
  MadeEvent& text(std::string_view field, std::string value);

  const EventType& type() const { return type_; }
  // On CPU 2, in the task "worker" with tid 11.
  const Event& event() const { return event_; }

 private:
  const Field& find(std::string_view field) const;
  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override;

  EventType type_;
  std::vector<uint64_t> values_;
  std::vector<std::string> texts_;
  std::vector<std::string_view> views_;
  Task task_{Pid{10}, Tid{11}, {}, Comm("worker")};
  AddressSpace kernel_;
  Symbol found_;
  Event event_;
};

}  // namespace kreel::test
