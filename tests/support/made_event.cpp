#include "support/made_event.h"

#include <stdexcept>

namespace kreel::test {
namespace {

constexpr uint64_t kFunctionOffset = 0x100;

Mapping map_module(uint64_t function, ModuleKind kind, const char* name) {
  const uint64_t start = function - kFunctionOffset;
  return {start, start + 0x1000, 0, std::make_shared<Module>(Module{.kind = kind, .name = name})};
}

}  // namespace

MadeEvent::MadeEvent(EventType type)
    : type_(std::move(type)), values_(type_.slot_count), texts_(type_.slot_count), views_(type_.slot_count) {
  for (const Field& field : type_.fields) {
    if (field.holds_text()) values_[field.slot] = field.slot;
  }
  kernel_.mappings = {map_module(kKernelFunction, ModuleKind::kernel, "kernel"),
                      map_module(kModuleFunction, ModuleKind::kernel_module, "ext4")};
  event_.type = &type_;
  event_.task = &task_;
  event_.record = {values_.data(), views_.data()};
  event_.symbols = this;
  event_.cpu = Cpu{2};
}

MadeEvent& MadeEvent::number(std::string_view field, uint64_t value, uint32_t element) {
  values_.at(find(field).slot + element) = value;
  return *this;
}

MadeEvent& MadeEvent::text(std::string_view field, std::string value) {
  const uint32_t slot = find(field).slot;
  views_[slot] = texts_[slot] = std::move(value);
  return *this;
}

const Field& MadeEvent::find(std::string_view field) const {
  const Field* found = type_.find_field(field);
  if (found == nullptr) throw std::invalid_argument("no field " + std::string(field));
  return *found;
}

const Mapping* MadeEvent::kernel_mapping(uint64_t address) { return kernel_.find(address); }

const Symbol* MadeEvent::symbol(const Module& module, uint64_t offset) {
  found_ = {kFunctionOffset, 0x40, module.kind == ModuleKind::kernel ? "vfs_read" : "ext4_sync"};
  return found_.contains(offset) ? &found_ : nullptr;
}

std::optional<std::string_view> MadeEvent::kernel_string(uint64_t address) {
  if (address != kKernelString) return std::nullopt;
  return "Start context switch";
}

}  // namespace kreel::test
