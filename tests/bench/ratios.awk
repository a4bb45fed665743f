# Reads a line for each measure in each round: its name and two figures, with tabs between. Prints for each
# measure the two medians, and the median and the range of the ratios.

# Leaves the values in sorted[1..n].
function median(measure, side,    i, j, n) {
  n = rounds[measure]
  for (i = 1; i <= n; i++) {
    for (j = i; j > 1 && sorted[j - 1] > values[measure, side, i]; j--) sorted[j] = sorted[j - 1]
    sorted[j] = values[measure, side, i]
  }
  return (sorted[int((n + 1) / 2)] + sorted[int(n / 2) + 1]) / 2
}

{
  round = ++rounds[$1]
  if (round == 1) measures[++count] = $1
  values[$1, "first", round] = $2 + 0
  values[$1, "second", round] = $3 + 0
  values[$1, "ratio", round] = $2 / $3
}

END {
  for (k = 1; k <= count; k++) {
    measure = measures[k]
    first = median(measure, "first")
    second = median(measure, "second")
    ratio = median(measure, "ratio")
    printf "%-18s %-24s %11.2f %11.2f   %.3g (%.3g to %.3g)\n", subject, measure, first, second, ratio, sorted[1],
      sorted[rounds[measure]]
  }
}
