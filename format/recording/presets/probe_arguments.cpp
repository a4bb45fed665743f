#include "format/recording/presets/probe_arguments.h"

#include <array>

namespace kreel {
namespace {

struct Convention {
  std::string_view architecture;  // how uname's name for it starts
  std::array<std::string_view, 3> registers;
  std::string_view stack_pointer, return_address;
};

constexpr Convention kConventions[] = {
    {"x86_64", {"%di", "%si", "%dx"}, "%sp", "+0(%sp)"},    {"aarch64", {"%x0", "%x1", "%x2"}, "%sp", "%x30"},
    {"arm", {"%r0", "%r1", "%r2"}, "%sp", "%lr"},           {"riscv", {"%a0", "%a1", "%a2"}, "%sp", "%ra"},
    {"ppc", {"%gpr3", "%gpr4", "%gpr5"}, "%gpr1", "%link"}, {"s390", {"%r2", "%r3", "%r4"}, "%r15", "%r14"}};

const Convention* convention_of(std::string_view architecture) {
  for (const Convention& convention : kConventions) {
    if (architecture.starts_with(convention.architecture)) return &convention;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> argument_register(std::string_view architecture, size_t index) {
  const Convention* convention = convention_of(architecture);
  return convention != nullptr ? std::optional(std::string(convention->registers.at(index))) : std::nullopt;
}

std::string_view stack_pointer_register(std::string_view architecture) {
  return convention_of(architecture)->stack_pointer;
}

std::string_view return_address_place(std::string_view architecture) {
  return convention_of(architecture)->return_address;
}

}  // namespace kreel
