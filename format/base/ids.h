// A distinct type for each kind of number, so that one cannot be passed as another.
#pragma once

#include <cstdint>
#include <type_traits>

namespace kreel {

// `none` stands for "every CPU" on a gap, and for "no CPU in particular" on a note.
enum class Cpu : uint32_t { none = 0xffffffff };
enum class Pid : int32_t { unknown = -1 };
enum class Tid : int32_t { unknown = -1, idle = 0 };

// A position in TraceInfo::types.
enum class TypeId : uint32_t {};

template <typename Enum>
  requires std::is_enum_v<Enum>
constexpr std::underlying_type_t<Enum> raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

}  // namespace kreel
