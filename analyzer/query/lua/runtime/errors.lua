-- Every error reaches the user with the script's line, wherever in the runtime it was raised.

local MOST_LEVELS, MOST_CALLERS = 200, 8

-- "FILE:LINE" of each call in progress that is in the user's own files, innermost first.
local function script_places(most)
  local places = {}
  for level = 2, MOST_LEVELS do
    local frame = debug.getinfo(level, "Sl")
    if not frame or #places == most then break end
    if frame.currentline > 0 and frame.source:sub(1, 1) == "@" then
      places[#places + 1] = frame.source:sub(2) .. ":" .. frame.currentline
    end
  end
  return places
end

-- The callback that is running. A tail call leaves no frame, so an error may have only this as its place.
local running
has_exited = false

function call_script(callback, ...)
  running = callback
  callback(...)
  -- os.exit unwinds by raising an error, which the script's own pcall may have caught.
  if has_exited then error("os.exit was called", 0) end
end

local function place_of_running()
  local definition = type(running) == "function" and debug.getinfo(running, "S")
  if not definition or definition.source:sub(1, 1) ~= "@" then return "the script" end
  return definition.source:sub(2) .. (definition.linedefined > 0 and ":" .. definition.linedefined or "")
end

function script_place()
  return script_places(1)[1] or place_of_running()
end

function fail(format, ...)
  error(format:format(...), 0)
end

function expect(value, wanted, what)
  if type(value) ~= wanted then fail("%s must be a %s, not %s", what, wanted, type(value)) end
end

function hooks.describe_error(problem)
  local message = tostring(problem):gsub("^%[kreel %a+%]:%d+: ", "")
  local places = script_places(MOST_CALLERS)
  if not message:find("^[^\n]-[^%s]:%d+: ") then
    message = (places[1] or place_of_running()) .. ": " .. message
  end
  for level = 2, #places do
    message = message .. "\n  called from " .. places[level]
  end
  return message
end
