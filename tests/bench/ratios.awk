# Reads a line for each round: events, bytes, workload seconds and recorder CPU seconds, for kreel and then for
# perf. Prints the medians, and the median and the range of the ratios.

function add(measure, ours, theirs) {
  if (NR == 1) measures[++count] = measure
  values[measure, "ours", NR] = ours
  values[measure, "theirs", NR] = theirs
  values[measure, "ratio", NR] = ours / theirs
}

# Leaves the values in sorted[1..NR].
function median(measure, side,    i, j) {
  for (i = 1; i <= NR; i++) {
    for (j = i; j > 1 && sorted[j - 1] > values[measure, side, i]; j--) sorted[j] = sorted[j - 1]
    sorted[j] = values[measure, side, i]
  }
  return (sorted[int((NR + 1) / 2)] + sorted[int(NR / 2) + 1]) / 2
}

{
  add("thousand events", $1 / 1000, $5 / 1000)
  add("file, MB", $2 / 1e6, $6 / 1e6)
  add("bytes an event", $2 / $1, $6 / $5)
  add("recorder ns an event", $4 * 1e9 / $1, $8 * 1e9 / $5)
  add("workload seconds", $3, $7)
}

END {
  for (k = 1; k <= count; k++) {
    ours = median(measures[k], "ours")
    theirs = median(measures[k], "theirs")
    ratio = median(measures[k], "ratio")
    printf "%-9s %-22s %10.2f %10.2f   %.2f (%.2f to %.2f)\n", name, measures[k], ours, theirs, ratio, sorted[1], sorted[NR]
  }
}
