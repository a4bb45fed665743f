-- The script's life, from its main chunk to its end, and the global table `shark`.

local arguments, enders = {}, {}

-- Whether the main chunk has returned.
has_started = false

-- Functions of the runtime that follow the script's last.
closers = { warn_of_unfired_timers }

function hooks.add_argument(argument)
  table.insert(arguments, argument)
end

function hooks.evaluate(path, text)
  local main, problem = loadstring(text, "@" .. path, "t")
  if not main then error(problem, 0) end
  package.path = (path:match("^(.*/)") or "./") .. "?.lua;" .. package.path
  _G.arg = { [0] = path, unpack(arguments) }
  call_script(main, unpack(arguments))
  has_started = true
end

function hooks.finish()
  for _, ender in ipairs(enders) do call_script(ender) end
  for _, closer in ipairs(closers) do closer() end
end

-- The real one would leave a live recorder running, and the warnings unsaid.
function os.exit(status)
  native.exit(status == false and 1 or tonumber(status) or 0)
  has_exited = true
  error("os.exit was called", 0)
end

local function on_end(callback)
  expect(callback, "function", "the argument of shark.on_end")
  table.insert(enders, callback)
end

_G.print_hist, _G.print_hist_raw = print_hist, print_hist_raw
_G.shark = {
  on_end = on_end,
  add_end_notify = on_end,
  print_hist = print_hist,
  print_hist_raw = print_hist_raw,
  gettimeofday = function() return math.floor(native.unix_microseconds()) end,
  printable = function(text) return native.printable(tostring(text)) end,
}
package.loaded.shark = _G.shark
