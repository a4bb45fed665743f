-- Microseconds on a CPU, for each thread. A stretch counts only if both of its ends were seen.
--   kreel script run_time.lua --live -a -d 5s
local perf = require "perf"

local thread_on, since = {}, {} -- by CPU
local nanoseconds, names = {}, {} -- by thread
local blind_until = 0

perf.on("sched:sched_switch", function(e)
  local cpu, leaving = e.cpu, e.raw.prev_pid
  if leaving ~= 0 and thread_on[cpu] == leaving and since[cpu] > blind_until then
    nanoseconds[leaving] = (nanoseconds[leaving] or 0) + tonumber(e.time - since[cpu])
    names[leaving] = e.raw.prev_comm
  end
  thread_on[cpu], since[cpu] = e.raw.next_pid, e.time
end)

perf.on_gap(function(gap)
  if gap.end_time > blind_until then blind_until = gap.end_time end
end)

shark.on_end(function()
  local microseconds = {}
  for thread, total in pairs(nanoseconds) do microseconds[names[thread] .. "/" .. thread] = total / 1000 end
  print_hist(microseconds)
end)
