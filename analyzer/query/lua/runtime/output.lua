-- Checks stdout after each write. Lua's print ignores a closed pipe or a full disk, so a long loop would run
-- on. A write's result cannot be trusted either: JIT-compiled code retries a failed write, and the retry
-- succeeds because the buffer is now empty.

local check_output = native.check_output

local function checked(...)
  check_output()
  return ...
end

local function check_after(owner, name)
  local write = owner[name]
  owner[name] = function(...) return checked(write(...)) end
end

check_after(_G, "print")
check_after(io, "write")
check_after(getmetatable(io.stdout).__index, "write")
