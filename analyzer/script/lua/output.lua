-- Lua's own print and io.write say nothing of a closed pipe or a full disk, so a long loop would run on.

local plain_print, plain_write = print, io.write

function _G.print(...)
  plain_print(...)
  native.check_output()
end

function io.write(...)
  local file, problem, code = plain_write(...)
  if file then return file end
  native.check_output()
  return file, problem, code
end
