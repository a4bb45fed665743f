-- Lua's own print says nothing of a closed pipe or a full disk, so a long loop would run on. Nor can the result
-- of a write be trusted: compiled code repeats one that failed, and the repeat lands in the emptied buffer.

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
