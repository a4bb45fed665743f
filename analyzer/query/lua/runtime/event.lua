-- A callback's event `e` holds only a serial number, and its members are read on demand from the current
-- event. So JIT-compiled code allocates nothing, and an event that a script keeps cannot reach freed memory.

local ffi = require "ffi"
local box_signed, box_unsigned, fail = box_signed, box_unsigned, fail
local cast, ffi_string, tonumber = ffi.cast, ffi.string, tonumber

-- As EventBridge declares them.
local Text = ffi.typeof("struct { const char *data; size_t size; }")
local Current = ffi.typeof([[
  struct {
    double serial;
    uint64_t time;
    int64_t ip, period, addr;
    int32_t cpu, pid, tid, type;
    const int64_t *values;
    const $ *texts;
    $ comm;
    bool (*render)(void *, int32_t);
    void *bridge;
    $ rendered;
  }]], Text, Text, Text)
local CALLCHAIN, LINE = 0, 1
local current = cast(ffi.typeof("$ *", Current), native.current_event)

local type_names, field_names = {}, {} -- by type
-- Indexed by field name and then by type, so that JIT-compiled code for one name works for every type.
local fields = {}

local function string_of(text)
  return ffi_string(text.data, text.size)
end

local function render(what)
  local succeeded = current.render(current.bridge, what)
  local text = string_of(current.rendered)
  if not succeeded then error(text, 0) end
  return text
end

local function check_is_current(handle)
  if handle._serial ~= current.serial then
    fail("this event's callback has returned; keep the members that you need instead of the event")
  end
end

local function hint(name, known)
  local nearest = native.did_you_mean(tostring(name), known)
  return nearest ~= "" and nearest or "; it has " .. table.concat(known, ", ")
end

-- Reading fields

local function read_number(field) return tonumber(current.values[field.slot]) end
local function read_signed(field) return box_signed(current.values[field.slot]) end
local function read_unsigned(field) return box_unsigned(current.values[field.slot]) end
local function read_text(field) return string_of(current.texts[field.slot]) end

-- Indexed from 0, as in C. It is a Lua table, so a bad length in a trace cannot cause an out-of-bounds read.
local function make_array(elements, count, convert)
  local array = {}
  for index = 0, count - 1 do array[index] = convert(elements[index]) end
  return array
end

local function read_integers(field)
  return make_array(current.values + field.slot, field.count, field.convert)
end

local function read_bytes(field)
  local bytes = current.texts[field.slot]
  local count = math.floor(tonumber(bytes.size) / field.size)
  return make_array(cast(field.pointer, bytes.data), count, field.convert)
end

local element_pointers = {
  [false] = { ffi.typeof("uint8_t *"), ffi.typeof("uint16_t *"), [4] = ffi.typeof("uint32_t *"),
              [8] = ffi.typeof("int64_t *") },
  [true] = { ffi.typeof("int8_t *"), ffi.typeof("int16_t *"), [4] = ffi.typeof("int32_t *"),
             [8] = ffi.typeof("int64_t *") },
}

function hooks.describe_type(type_id, name)
  type_names[type_id], field_names[type_id] = name, {}
end

function hooks.describe_field(type_id, name, form, slot, count, size, is_signed)
  if not element_pointers[is_signed][size] then size = form == "bytes" and 1 or 8 end
  local convert, read_integer = tonumber, read_number
  if size == 8 then
    convert = is_signed and box_signed or box_unsigned
    read_integer = is_signed and read_signed or read_unsigned
  end
  local readers = { integer = read_integer, integers = read_integers, text = read_text, bytes = read_bytes }
  local field = { read = readers[form], slot = slot, count = count, size = size, convert = convert,
                  pointer = element_pointers[is_signed][size] }
  table.insert(field_names[type_id], name)
  -- shark's scripts use "nr", the name that older kernels had for __syscall_nr.
  for _, key in ipairs { name, name == "__syscall_nr" and "nr" or nil } do
    fields[key] = fields[key] or {}
    fields[key][type_id] = field
  end
end

local function refuse_change() fail("an event cannot be changed") end

local Raw = ffi.metatype("struct { double _serial; }", {
  __index = function(raw, name)
    check_is_current(raw)
    local by_type = fields[name]
    local field = by_type and by_type[current.type]
    if not field then
      fail("%s has no field '%s'%s", type_names[current.type], tostring(name),
           hint(name, field_names[current.type]))
    end
    return field.read(field)
  end,
  __newindex = refuse_change,
})

-- Reading members

local members = {
  name = function() return type_names[current.type] end,
  time = function() return current.time end,
  cpu = function() return current.cpu end,
  pid = function() return current.pid end,
  tid = function() return current.tid end,
  comm = function() return string_of(current.comm) end,
  ip = function() return box_unsigned(current.ip) end,
  addr = function() return box_unsigned(current.addr) end,
  period = function() return box_unsigned(current.period) end,
  raw = function() return Raw(current.serial) end,
  callchain = function() return render(CALLCHAIN) end,
}

local member_names = {}
for name in pairs(members) do table.insert(member_names, name) end
table.sort(member_names)

local Event = ffi.metatype("struct { double _serial; }", {
  __index = function(event, name)
    check_is_current(event)
    local member = members[name]
    if not member then fail("an event has no member '%s'%s", tostring(name), hint(name, member_names)) end
    return member()
  end,
  __newindex = refuse_change,
})

function current_event()
  return Event(current.serial)
end

function expect_event(value, caller)
  if not ffi.istype(Event, value) then fail("%s takes an event, not %s", caller, type(value)) end
  check_is_current(value)
end

function render_line()
  return render(LINE)
end
