-- Runs the script, from its main chunk to its end, and defines the global table `shark`.

local arguments, end_callbacks = {}, {}

-- Whether the main chunk has returned.
has_started = false

-- The runtime's own functions to call at the end, after the script's on_end callbacks.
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
  for _, callback in ipairs(end_callbacks) do call_script(callback) end
  for _, closer in ipairs(closers) do closer() end
end

-- The standard os.exit would leave a live recorder running, and the warnings unprinted.
function os.exit(status)
  native.exit(status == false and 1 or tonumber(status) or 0)
  has_exited = true
  error("os.exit was called", 0)
end

local function on_end(callback)
  expect(callback, "function", "the argument of shark.on_end")
  table.insert(end_callbacks, callback)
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
