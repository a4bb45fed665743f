#include "format/recording/presets/probe_arguments.h"

#include <array>

namespace kreel {
namespace {

struct Convention {
  std::string_view architecture;  // how uname's name for it starts
  std::array<std::string_view, 3> registers;
};

constexpr Convention kConventions[] = {
    {"x86_64", {"%di", "%si", "%dx"}}, {"aarch64", {"%x0", "%x1", "%x2"}},   {"arm", {"%r0", "%r1", "%r2"}},
    {"riscv", {"%a0", "%a1", "%a2"}},  {"ppc", {"%gpr3", "%gpr4", "%gpr5"}}, {"s390", {"%r2", "%r3", "%r4"}}};

}  // namespace

std::optional<std::string> argument_register(std::string_view architecture, size_t index) {
  for (const Convention& convention : kConventions) {
    if (architecture.starts_with(convention.architecture)) return std::string(convention.registers.at(index));
  }
  return std::nullopt;
}

}  // namespace kreel
