#include "format/system/process/stack_copy.h"

#include <algorithm>
#include <array>

#include "format/base/error.h"
#include "format/file/frames/definitions_table.h"

namespace kreel {
namespace {

constexpr std::array<std::string_view, 4> kFieldNames{"sample_regs", "sample_stack", "sample_maps",
                                                      "sample_vdso"};

constexpr std::array<uint8_t, 17> kX86Bits{0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};
constexpr std::array<uint8_t, 33> kArm64Bits{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                             11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                             22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
constexpr std::array kLayouts{RegisterLayout{"x86_64", kX86Bits, 7, 16, ~uint64_t{0}},
                              RegisterLayout{"aarch64", kArm64Bits, 31, 32, (uint64_t{1} << 48) - 1}};

}  // namespace

std::optional<StackCopyFields> StackCopyFields::of(const EventType& type) {
  std::array<const Field*, kFieldNames.size()> found{};
  for (size_t i = 0; i < found.size(); ++i) {
    found[i] = type.find_field(kFieldNames[i]);
    if (found[i] == nullptr || found[i]->kind != FieldKind::bytes) return std::nullopt;
  }
  return StackCopyFields{found[0], found[1], found[2], found[3]};
}

void StackCopyFields::add_to(EventType& type) {
  for (const std::string_view name : kFieldNames)
    type.add_field(
        {.name = std::string(name), .c_type = "u8[]", .kind = FieldKind::bytes, .element_size = 1});
}

bool is_stack_copy(const Field& field) {
  return field.kind == FieldKind::bytes && std::ranges::count(kFieldNames, field.name) > 0;
}

const RegisterLayout* RegisterLayout::of(std::string_view architecture) {
  const auto* const found = std::ranges::find(kLayouts, architecture, &RegisterLayout::architecture);
  return found != kLayouts.end() ? found : nullptr;
}

std::string encode_mappings(std::span<const Mapping* const> mappings) {
  Definitions table;
  for (const Mapping* mapping : mappings) {
    table.modules.push_back(*mapping->module);
    table.mappings.push_back(
        {mapping->start, mapping->end, mapping->offset, static_cast<uint32_t>(table.modules.size())});
  }
  return std::string(as_text(encode_definitions(table)));
}

AddressSpace decode_mappings(std::string_view bytes) {
  const Bytes aligned(bytes.begin(), bytes.end());
  Definitions table = decode_definitions(aligned);
  std::vector<std::shared_ptr<const Module>> modules;
  for (Module& module : table.modules) modules.push_back(std::make_shared<const Module>(std::move(module)));
  AddressSpace space;
  for (const auto& entry : table.mappings) {
    if (entry.module - 1 >= modules.size()) throw FormatError("a sample's mapping has no module");
    space.mappings.push_back({entry.start, entry.end, entry.offset, modules[entry.module - 1]});
  }
  std::ranges::sort(space.mappings, {}, &Mapping::start);
  return space;
}

}  // namespace kreel
