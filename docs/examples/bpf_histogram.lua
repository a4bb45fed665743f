-- Prints a BPF map whose slot N counts the values from 2^N to 2^(N+1) - 1. The argument is its name.
--   kreel script bpf_histogram.lua --arg size_log2 --live --bpf write_sizes.bpf.o -d 5s
local bpf = require "bpf"

local name = arg[1] or error("name a map; 'kreel maps' lists them")

shark.on_end(function()
  local by_value = {}
  for slot, count in pairs(bpf.var[name]) do by_value[2 ^ slot] = count end
  bpf.print_hist_map(by_value)
end)
