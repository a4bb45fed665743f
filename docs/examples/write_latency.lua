-- How long each write() took, drawn over time in heatmap.svg.
--   kreel script write_latency.lua --live -p 1234
local perf = require "perf"
local sharkcloud = require "sharkcloud"

local entered = {} -- by thread
local points = {}
local blind_until = 0

perf.on("syscalls:sys_enter_write", function(e)
  entered[e.tid] = e.time
end)

perf.on("syscalls:sys_exit_write", function(e)
  local start = entered[e.tid]
  entered[e.tid] = nil
  if start and start > blind_until then
    points[#points + 1] = ("%d %.3f"):format(tonumber(e.time / 1000), tonumber(e.time - start) / 1000)
  end
end)

-- After a loss, an exit may belong to a later call than the entry that we hold.
perf.on_gap(function(gap)
  if gap.end_time > blind_until then blind_until = gap.end_time end
end)

shark.on_end(function()
  print(#points .. " writes")
  sharkcloud.senddata("heatmap", points)
end)
