# What all the benchmarks share.
# shellcheck shell=bash

bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=$bench/../../build/bin:$PATH
export LC_ALL=C

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "bench: $*" >&2
  exit 1
}

# Runs a command with its output thrown away. Prints its wall seconds and its peak memory in bytes.
timed() {
  local begin=$EPOCHREALTIME
  command time -o "$scratch/peak" -f %M "$@" >/dev/null 2>"$scratch/errors" ||
    fail "$* failed: $(tail -n 5 "$scratch/errors")"
  awk -v begin="$begin" -v end="$EPOCHREALTIME" '{ printf "%.4f %.0f\n", end - begin, $1 * 1024 }' "$scratch/peak"
}

# print_heading SUBJECT FIRST SECOND
print_heading() { printf '%-18s %-24s %11s %11s   %s\n' "$1" MEASURE "$2" "$3" 'RATIO (RANGE)'; }

# print_ratios SUBJECT. See ratios.awk for what it reads.
print_ratios() { awk -F '\t' -v subject="$1" -f "$bench/ratios.awk"; }
