-- set_interval and set_timeout. The class Timers says when each is due.

-- The shortest delay, in milliseconds. A timer that kept setting itself for 0 would stop the trace's clock.
local SHORTEST = 0.001

local pending, count = {}, 0 -- by number

local Timer = {}
Timer.__index = Timer

function Timer:stop()
  pending[self.number] = nil
end
Timer.close = Timer.stop

local function start(caller, callback, milliseconds, repeats)
  if type(callback) ~= "function" then callback, milliseconds = milliseconds, callback end
  milliseconds = (is_numeric(milliseconds) or type(milliseconds) == "string") and tonumber(milliseconds)
  if type(callback) ~= "function" or not milliseconds then
    fail("%s takes a function and a number of milliseconds", caller)
  end
  if not (milliseconds > 0 or milliseconds == 0 and not repeats) then
    fail("%s cannot wait %s milliseconds", caller, milliseconds)
  end
  if repeats or milliseconds > 0 or has_started then milliseconds = math.max(milliseconds, SHORTEST) end

  count = count + 1
  pending[count] = setmetatable({ number = count, callback = callback, period = repeats and milliseconds,
                                  place = not has_started and script_place() }, Timer)
  native.schedule(count, milliseconds)
  return pending[count]
end

function _G.set_interval(callback, milliseconds)
  return start("set_interval", callback, milliseconds, true)
end

function _G.set_timeout(callback, milliseconds)
  return start("set_timeout", callback, milliseconds, false)
end

function hooks.fire_timer(number)
  local timer = pending[number]
  if not timer then return end
  if timer.period then native.schedule(number, timer.period) else timer:stop() end
  timer.place = nil
  call_script(timer.callback, timer)
end

-- A script that prints its result from a timer would otherwise end in silence.
function warn_of_unfired_timers()
  local places = {}
  for _, timer in pairs(pending) do
    if timer.place then places[timer.place] = true end
  end
  for _, place in ipairs(sorted_keys(places)) do
    native.warn(place .. ": the trace ended before this timer was due")
  end
end
