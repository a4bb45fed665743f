-- The module "perf".

local ffi = require "ffi"
local call_script, current_event = call_script, current_event

local perf = { default_config = {} }
local callbacks, gap_callbacks = {}, {}

local function add_options(into, options)
  for name, value in pairs(options) do
    if not is_numeric(value) and type(value) ~= "string" and type(value) ~= "boolean" then
      fail("perf.on: %s must be a number or a string, not %s", tostring(name), type(value))
    end
    into[tostring(name)] = is_numeric(value) and decimal(value) or tostring(value)
  end
end

function perf.on(events, options, callback)
  if callback == nil then options, callback = nil, options end
  expect(events, "string", "the first argument of perf.on")
  expect(options or {}, "table", "the options of perf.on")
  expect(callback, "function", "the last argument of perf.on")
  local texts = {}
  add_options(texts, perf.default_config)
  add_options(texts, options or {})
  callbacks[native.subscribe(script_place(), events, texts)] = callback
end

function perf.on_gap(callback)
  expect(callback, "function", "the argument of perf.on_gap")
  table.insert(gap_callbacks, callback)
end

function perf.print(event)
  expect_event(event, "perf.print")
  io.write(render_line())
end

function perf.parse_ip(event, address)
  expect_event(event, "perf.parse_ip")
  return native.name_address(bit.tohex(ffi.cast("uint64_t", address)))
end

function hooks.deliver(subscription)
  call_script(callbacks[subscription], current_event())
end

function hooks.deliver_gap(first, last, cpu, lost, reason)
  for _, callback in ipairs(gap_callbacks) do
    call_script(callback, { time = unpack_integer(first), end_time = unpack_integer(last), cpu = cpu,
                            lost = lost, reason = reason })
  end
end

package.loaded.perf = perf
