-- Prints tables of counts in shark's layouts. Keys may come from a trace, so they are escaped.

local function check_counts(counts, caller)
  expect(counts, "table", "the argument of " .. caller)
  for key, count in pairs(counts) do
    if not is_numeric(count) or count ~= count then
      fail("%s needs a number for each key, and '%s' has %s", caller, key_text(key), tostring(count))
    end
  end
end

local function count_text(count)
  return decimal(type(count) == "number" and math.modf(count) + 0 or count)
end

local function write_bars(rows, label_width, bar_width)
  local total = 0
  for _, row in ipairs(rows) do total = total + math.max(tonumber(row.count), 0) end
  local dashes = ("-"):rep((bar_width - #" Distribution ") / 2)
  io.write(("%" .. label_width .. "s  %s Distribution %s  count\n"):format("value", dashes, dashes))
  for _, row in ipairs(rows) do
    local share = tonumber(row.count) / total
    -- Every positive count gets at least one star.
    local length = share > 0 and share <= 1 and math.max(1, math.floor(share * bar_width)) or 0
    local label = native.printable(key_text(row.key))
    io.write((" "):rep(label_width - #label), label, " |", ("*"):rep(length), (" "):rep(bar_width - length),
             "| ", count_text(row.count), "\n")
  end
end

local function is_greater(a, b) return key_precedes(b, a) end

-- Equal counts come in the order of their keys, so that the output is the same on every run.
local function ranked(counts, precedes, caller)
  check_counts(counts, caller)
  precedes = precedes or is_greater
  local rows = {}
  for key, count in pairs(counts) do rows[#rows + 1] = { key = key, count = count } end
  table.sort(rows, function(a, b)
    if a.count == b.count then return key_precedes(a.key, b.key) end
    return precedes(a.count, b.count)
  end)
  return rows
end

function print_hist(counts, precedes)
  write_bars(ranked(counts, precedes, "print_hist"), 33, 34)
end

-- For keys of several lines, such as e.callchain.
function print_hist_raw(counts, precedes)
  for _, row in ipairs(ranked(counts, precedes, "print_hist_raw")) do
    io.write(native.printable(key_text(row.key), true), "\n", count_text(row.count), "\n")
  end
end

-- Gathers the keys by powers of two: the row 8 counts the keys from 8 to 15.
function print_hist_by_powers(counts)
  check_counts(counts, "bpf.print_hist_map")
  local rows = { { key = 0, count = 0 } }
  for key, count in pairs(counts) do
    if not is_numeric(key) or key < 0 or tonumber(key) > 2 ^ 64 then
      fail("bpf.print_hist_map needs numbers from 0 to 2^64 as keys, not '%s'", key_text(key))
    end
    if count ~= 0 then
      local row, rest = 1, key
      while rest >= 1 do
        row, rest = row + 1, rest / 2
        rows[row] = rows[row] or { key = 2 ^ (row - 2), count = 0 }
      end
      rows[row].count = rows[row].count + count
    end
  end
  write_bars(rows, 13, 40)
end
