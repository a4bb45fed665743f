-- Where CPU time goes, drawn in flamegraph.svg.
--   kreel script flame_graph.lua --live -- make
local perf = require "perf"
local sharkcloud = require "sharkcloud"

local samples = {}

perf.on("cpu-clock", { callchain_k = 1, callchain_u = 1 }, function(e)
  if e.pid == 0 then return end -- an idle CPU
  local stack = e.callchain .. e.comm
  samples[stack] = (samples[stack] or 0) + 1
end)

shark.on_end(function()
  sharkcloud.senddata("flamegraph", samples)
end)
