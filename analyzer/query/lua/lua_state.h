// A LuaJIT state with kreel's runtime in it. The runtime's files share an environment that scripts do not
// see, with two tables: `native` holds what they call in C++, and `hooks` what C++ calls in them.
//
// Only those files and the user's script are ever compiled. Text from a trace enters as strings.
#pragma once

#include <lua.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kreel::analyzer {

inline void push_value(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Passes a 64-bit integer to Lua as 8 bytes, since the C API has no such type. See runtime/integers.lua.
struct PackedInteger {
  template <typename Integer>
  explicit PackedInteger(Integer integer) : bits(static_cast<uint64_t>(integer)) {}
  uint64_t bits;
};

inline void push_value(lua_State* lua, const PackedInteger& integer) {
  lua_pushlstring(lua, reinterpret_cast<const char*>(&integer.bits), sizeof integer.bits);
}

template <typename Number>
  requires std::is_arithmetic_v<Number>
void push_value(lua_State* lua, Number number) {
  if constexpr (std::is_same_v<Number, bool>) {
    lua_pushboolean(lua, number);
  } else {
    lua_pushnumber(lua, static_cast<lua_Number>(number));
  }
}

// Pushes a native function's return values, and returns their count.
template <typename... Values>
int push_values([[maybe_unused]] lua_State* lua, const Values&... values) {
  (push_value(lua, values), ...);
  return sizeof...(values);
}

// Raises a Lua error unless the value is a string or a number.
std::string_view text_at(lua_State* lua, int index);
// Calls `visit` for each entry of the table, with the key at -2 and the value at -1.
void for_each_entry(lua_State* lua, int index, const std::function<void()>& visit);

class LuaState {
 public:
  // Works like a lua_CFunction. An exception that it throws becomes a Lua error.
  using Native = std::function<int(lua_State*)>;

  // A hook that was looked up once, to be called often.
  enum class Reference : int {};

  LuaState();

  // Call these two before load_runtime().
  void define(const char* name, Native function);
  void expose(const char* name, void* pointer);
  void load_runtime();

  Reference find_hook(const char* name);
  // These throw an Error that gives the script's line. They are not for use inside a native function.
  template <typename... Arguments>
  void call(Reference hook, const Arguments&... arguments) {
    lua_rawgeti(get(), LUA_REGISTRYINDEX, static_cast<int>(hook));
    check(lua_pcall(get(), push_values(get(), arguments...), 0, kErrorHandler));
  }
  template <typename... Arguments>
  void call(const char* hook, const Arguments&... arguments) {
    lua_getfield(get(), kHooks, hook);
    check(lua_pcall(get(), push_values(get(), arguments...), 0, kErrorHandler));
  }

 private:
  // Indexes on the main Lua stack.
  static constexpr int kNatives = 1, kHooks = 2, kErrorHandler = 3;

  lua_State* get() const { return state_.get(); }
  void check(int status) {
    if (status != 0) fail();
  }
  [[noreturn]] void fail();

  std::deque<Native> natives_;  // outlive the state, whose finalizers may call them
  std::unique_ptr<lua_State, decltype(&lua_close)> state_;
};

}  // namespace kreel::analyzer
