-- The module "sharkcloud". It writes local files, and sends nothing anywhere.

local sharkcloud = {}
local drawn = { flamegraph = 0, heatmap = 0 }

-- Each adds a script's table to what will be drawn.
local gather = {}

function gather.flamegraph(into, weights)
  for chain, weight in pairs(weights) do
    expect(chain, "string", "a flame graph's key")
    if not (is_numeric(weight) and tonumber(weight) >= 0) then
      fail("a flame graph's weights must be numbers, 0 or more, not %s", tostring(weight))
    end
    into[chain] = (into[chain] or 0) + tonumber(weight)
  end
end

function gather.heatmap(into, entries)
  for _, entry in pairs(entries) do
    expect(entry, "string", 'a heat map\'s entry, "TIME LATENCY",')
    into[#into + 1] = entry
  end
end

local function new_picture(kind, file)
  if not drawn[kind] then fail('sharkcloud draws a "flamegraph" or a "heatmap", not "%s"', tostring(kind)) end
  if file == nil then
    drawn[kind] = drawn[kind] + 1
    file = kind .. (drawn[kind] > 1 and "-" .. drawn[kind] or "") .. ".svg"
  end
  expect(file, "string", "the picture's file name")
  return { kind = kind, file = file, entries = {} }
end

local function draw(picture)
  local path = native.draw(picture.kind, picture.entries, picture.file)
  if path ~= "-" then io.write("Open ", picture.kind, " at: ", native.printable(path), "\n") end
  return path
end

function sharkcloud.senddata_append(picture, data)
  expect(picture, "table", "what senddata_start returned")
  expect(data, "table", "a picture's data")
  gather[picture.kind](picture.entries, data)
end

-- What is appended is drawn when the script ends.
function sharkcloud.senddata_start(kind, file)
  local picture = new_picture(kind, file)
  table.insert(closers, function() draw(picture) end)
  return picture
end

function sharkcloud.senddata(kind, data, file)
  local picture = new_picture(kind, file)
  sharkcloud.senddata_append(picture, data)
  return draw(picture)
end
sharkcloud.post = sharkcloud.senddata

package.loaded.sharkcloud = sharkcloud
