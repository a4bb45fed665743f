-- 64-bit integers are LuaJIT's boxed cdata, as in shark, so no bits are lost. A table compares boxes by
-- identity. To make them work as keys, equal values share one box for as long as anything refers to it.

local ffi = require "ffi"
local tohex, tonumber = bit.tohex, tonumber

local int64, uint64 = ffi.typeof("int64_t"), ffi.typeof("uint64_t")
local EXACT = 2 ^ 53

local function make_boxer(integer_type)
  local boxes = setmetatable({}, { __mode = "v" })
  -- Takes the bits as an int64_t. Kernel addresses are then small negative values that fit in a double.
  return function(bits)
    local key = tonumber(bits)
    if key >= EXACT or key <= -EXACT then key = tohex(bits) end
    local box = boxes[key]
    if not box then
      box = integer_type(bits)
      boxes[key] = box
    end
    return box
  end
end

box_signed, box_unsigned = make_boxer(int64), make_boxer(uint64)

-- Unpacks an integer that C++ pushed as a PackedInteger.
function unpack_integer(bytes, is_signed)
  local bits = ffi.new("int64_t[1]")
  ffi.copy(bits, bytes, 8)
  return (is_signed and box_signed or box_unsigned)(bits[0])
end

function is_boxed(value)
  return type(value) == "cdata" and (ffi.istype(int64, value) or ffi.istype(uint64, value))
end

function is_numeric(value)
  return type(value) == "number" or is_boxed(value)
end

-- Formats a number with all its digits, and without a box's "ULL".
function decimal(value)
  if is_boxed(value) then return (tostring(value):gsub("U?LL$", "")) end
  return value % 1 == 0 and ("%.0f"):format(value) or tostring(value)
end

-- Formats a key for display. A boxed value of 2^53 or more is probably an address, so it is shown in hex.
function key_text(key)
  if is_boxed(key) and key >= EXACT then return "0x" .. tohex(key) end
  return is_numeric(key) and decimal(key) or tostring(key)
end

-- Orders keys of any types: numbers by value, and then the rest by their text.
function key_precedes(a, b)
  if is_numeric(a) ~= is_numeric(b) then return is_numeric(a) end
  if not is_numeric(a) then return tostring(a) < tostring(b) end
  if tonumber(a) ~= tonumber(b) then return tonumber(a) < tonumber(b) end
  return a < b
end

function sorted_keys(entries)
  local keys = {}
  for key in pairs(entries) do keys[#keys + 1] = key end
  table.sort(keys, key_precedes)
  return keys
end

-- The short names that shark declares.
for _, bits in ipairs { 8, 16, 32, 64 } do
  ffi.cdef((("typedef uintN_t uN, __uN; typedef intN_t sN, __sN;"):gsub("N", bits)))
end
