-- The module "bpf": the maps that a trace holds, as of the time that the replay has reached.

local bpf = { print_hist_map = print_hist_by_powers }

local function cell_value(cell)
  if type(cell) == "table" then return unpack_integer(cell[1], cell[2]) end
  return cell
end

-- Stores under a C path such as "cpus[2].name", making the tables on the way.
local function store(holder, path, value)
  local last = "whole"
  for bracket, step in path:gmatch("(%[?)([^.%[%]]+)") do
    if type(holder[last]) ~= "table" then holder[last] = {} end
    holder, last = holder[last], bracket == "[" and step:find("^%d+$") and tonumber(step) or step
  end
  holder[last] = value
end

-- A number or a string by itself; an array or a struct as a table.
local function build_value(fields, cells)
  local holder, position = {}, 1
  for _, field in ipairs(fields) do
    local value = {}
    for index = 0, field.length - 1 do value[index] = cell_value(cells[position + index]) end
    if field.length == 0 then value = cell_value(cells[position]) end
    store(holder, field.name, value)
    position = position + math.max(field.length, 1)
  end
  return holder.whole
end

-- A key of several members is their texts, joined by commas. Those in a member are escaped.
local function build_key(cells)
  if #cells == 1 then
    local key = cell_value(cells[1])
    return key ~= key and "nan" or key
  end
  local texts = {}
  for index, cell in ipairs(cells) do texts[index] = key_text(cell_value(cell)):gsub("[,\\]", "\\%0") end
  return table.concat(texts, ",")
end

-- By name, what the script has asked for. A map stays one table, so that a script may hold on to it.
local values, places = {}, {}

local function refresh(name, place)
  local key_fields, value_fields, keys, contents = native.read_map(name, place)
  if key_fields and #key_fields == 0 then
    values[name] = contents[1] and build_value(value_fields, contents[1])
    return
  end
  local map = type(values[name]) == "table" and values[name] or {}
  for key in pairs(map) do map[key] = nil end
  for index, cells in ipairs(keys or {}) do
    map[build_key(cells)] = build_value(value_fields, contents[index])
  end
  values[name] = map
end

function hooks.map_was_read(name)
  if places[name] then refresh(name, places[name]) end
end

bpf.var = setmetatable({}, {
  __index = function(_, name)
    if not places[name] then
      expect(name, "string", "a map's name")
      local place = script_place()
      refresh(name, place)
      places[name] = place
    end
    return values[name]
  end,
  __newindex = function() fail("the maps in a trace cannot be changed") end,
})

function bpf.copy_map(map)
  expect(map, "table", "the argument of bpf.copy_map")
  local copy = {}
  for key, value in pairs(map) do copy[key] = value end
  return copy
end

local function value_text(value)
  if type(value) ~= "table" then return key_text(value) end
  local parts = {}
  for index, key in ipairs(sorted_keys(value)) do
    parts[index] = key_text(key) .. "=" .. value_text(value[key])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

function bpf.print_map(map)
  expect(map, "table", "the argument of bpf.print_map")
  for _, key in ipairs(sorted_keys(map)) do
    io.write(native.printable(key_text(key)), "\t", native.printable(value_text(map[key])), "\n")
  end
end

function bpf.cdef()
  fail("bpf.cdef: kreel does not compile BPF. Build the program with 'clang -target bpf -g -O2 -c', " ..
       "record with 'kreel-record --bpf PROG.o', and remove this call. The maps are then in bpf.var")
end
bpf.cargs_add = bpf.cdef

function package.preload.bpf()
  native.want_maps()
  return bpf
end
