#include "analyzer/query/lua/lua_state.h"

#include "analyzer/query/lua/modules.h"
#include "format/base/error.h"

namespace kreel::analyzer {
namespace {

int call_native(lua_State* lua) {
  try {
    return (*static_cast<LuaState::Native*>(lua_touserdata(lua, lua_upvalueindex(1))))(lua);
  } catch (const std::exception& error) {
    lua_pushstring(lua, error.what());
  }
  return lua_error(lua);
}

}  // namespace

std::string_view text_at(lua_State* lua, int index) {
  size_t size = 0;
  const char* data = luaL_checklstring(lua, index, &size);
  return {data, size};
}

void for_each_entry(lua_State* lua, int index, const std::function<void()>& visit) {
  for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) visit();
}

LuaState::LuaState() : state_(luaL_newstate(), lua_close) {
  if (!state_) throw Error("LuaJIT cannot start: there is no memory for it");
  luaL_openlibs(get());
  lua_settop(get(), 0);
  lua_newtable(get());  // kNatives
  lua_newtable(get());  // kHooks
}

void LuaState::define(const char* name, Native function) {
  lua_pushlightuserdata(get(), &natives_.emplace_back(std::move(function)));
  lua_pushcclosure(get(), call_native, 1);
  lua_setfield(get(), kNatives, name);
}

void LuaState::expose(const char* name, void* pointer) {
  lua_pushlightuserdata(get(), pointer);
  lua_setfield(get(), kNatives, name);
}

void LuaState::load_runtime() {
  // A copy of the globals, so that a script's own `type` or `next` does not break the runtime.
  lua_newtable(get());
  const int environment = lua_gettop(get());
  for_each_entry(get(), LUA_GLOBALSINDEX, [&] {
    lua_pushvalue(get(), -2);
    lua_pushvalue(get(), -2);
    lua_rawset(get(), environment);
  });
  for (const auto& [name, index] : {std::pair("native", kNatives), std::pair("hooks", kHooks)}) {
    lua_pushvalue(get(), index);
    lua_setfield(get(), environment, name);
  }

  for (const auto& [name, text] : lua_modules()) {
    check(luaL_loadbuffer(get(), text.data(), text.size(), ("=[kreel " + std::string(name) + "]").c_str()));
    lua_pushvalue(get(), environment);
    lua_setfenv(get(), -2);
    check(lua_pcall(get(), 0, 0, 0));
  }
  lua_getfield(get(), kHooks, "describe_error");
  lua_replace(get(), kErrorHandler);
}

LuaState::Reference LuaState::find_hook(const char* name) {
  lua_getfield(get(), kHooks, name);
  return Reference{luaL_ref(get(), LUA_REGISTRYINDEX)};
}

void LuaState::fail() {
  // After a stack overflow the error handler could not run, so call it now.
  if (lua_isstring(get(), -1) != 0 && text_at(get(), -1) == "stack overflow") {
    lua_pushvalue(get(), kErrorHandler);
    lua_insert(get(), -2);
    lua_pcall(get(), 1, 1, 0);
  }
  const std::string message(lua_isstring(get(), -1) != 0 ? text_at(get(), -1) : "the script failed");
  lua_pop(get(), 1);
  throw Error(message);
}

}  // namespace kreel::analyzer
