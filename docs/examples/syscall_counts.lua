-- How often each system call is made. The argument narrows their names.
--   kreel script syscall_counts.lua --arg '*read*' --live -- ls
local perf = require "perf"

local PREFIX = "syscalls:sys_enter_"
local calls = {}

perf.on(PREFIX .. (arg[1] or "*"), function(e)
  local name = e.name
  calls[name] = (calls[name] or 0) + 1
end)

shark.on_end(function()
  local by_call = {}
  for name, count in pairs(calls) do by_call[name:sub(#PREFIX + 1)] = count end
  print_hist(by_call)
end)
