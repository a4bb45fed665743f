# shellcheck shell=bash
# Sourced by every host script: places, errors and the cache.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

guest_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
# shellcheck disable=SC2034 # for the scripts
project=$(realpath "$guest_dir/../..")
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/kreel

die() {
  echo "guest: $*" >&2
  exit 1
}

need() {
  local tool
  for tool; do
    command -v "$tool" >/dev/null ||
      die "$tool is missing: run ./dev guest, which installs what the guest needs"
  done
}

# use_architecture_of KERNEL: sets `architecture` as Debian names it, `cpu` as GCC and QEMU do, and `tools`, the
# prefix of the compiler and binutils for it. KERNEL is a series or a release.
# shellcheck disable=SC2034 # for the scripts
use_architecture_of() {
  if [[ $1 == *arm64 ]]; then architecture=arm64 cpu=aarch64; else architecture=amd64 cpu=x86_64; fi
  tools=$cpu-linux-gnu-
}

# hash_of FILE...: a short name for the files' contents.
hash_of() {
  cat "$@" | sha256sum | cut -c1-12
}

# cached NAME FUNCTION: prints the cache folder NAME, which FUNCTION fills, from inside it, unless
# an earlier call did so to the end. Checkouts share the cache, so NAME must cover all the inputs.
cached() {
  local entry=$cache_dir/$1
  mkdir -p "$cache_dir"
  (
    flock 9
    if [[ ! -e $entry/complete ]]; then
      rm -rf "$entry"
      mkdir "$entry"
      cd "$entry"
      "$2" >&2
      touch "$entry/complete"
    fi
  ) 9>"$entry.lock"
  echo "$entry"
}

# header SCENARIO KEY [DEFAULT]: the value of the scenario's `# KEY: VALUE` line.
header() {
  local value
  value=$(sed -n "/^#/!q; s/^# $2: *//p" "$guest_dir/scenarios/$1.sh")
  echo "${value:-${3:-}}"
}
