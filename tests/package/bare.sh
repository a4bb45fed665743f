# shellcheck shell=bash
# Sourced by run and from-clone: a bare Debian 12 in a temporary folder, and a way into it.
set -euo pipefail
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

# shellcheck disable=SC2034 # for the scripts
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mirror='' base='' keep=false
binds=() # pairs of a folder outside and its place inside

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

step() {
  echo "== $*"
}

# parse_arguments ARGUMENT...: the script defines `usage`, and `own_option NAME VALUE` for what is not known here.
parse_arguments() {
  while (($#)); do
    case $1 in
      -h | --help) usage && common_usage && exit ;;
      --keep) keep=true ;;
      *)
        (($# > 1)) || bad_usage "$1 is no option, or lacks its value"
        case $1 in
          --mirror) mirror=$2 ;;
          --base) base=$(realpath -m "$2") ;;
          *) own_option "$1" "$2" || bad_usage "unknown option $1" ;;
        esac
        shift
        ;;
    esac
    shift
  done
}

common_usage() {
  cat <<'END'
  --mirror URL    the Debian mirror (default: where this machine's apt gets Debian 12)
  --base FILE     unpack the bare system from this tar file; if it is missing, make it and save it there
  --keep          leave the system's folder in place
END
}

bad_usage() {
  { echo "${0##*/}: $*" && usage && common_usage; } >&2
  exit 2
}

own_mirror() {
  # shellcheck disable=SC2016 # apt expands it
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p
}

bootstrap() {
  command -v debootstrap >/dev/null || die "debootstrap is missing: install it"
  [[ -n $mirror ]] || mirror=$(own_mirror)
  [[ -n $mirror ]] || die "apt knows no mirror of Debian 12: run apt-get update, or give --mirror"
  step "debootstrap"
  unshare --mount debootstrap --variant=minbase bookworm "$root" "$mirror" >"$work/log" ||
    die "debootstrap failed: $(tail -n 5 "$work/log")"
  rm "$root"/var/cache/apt/archives/*.deb
  if [[ -n $base ]]; then
    tar -C "$root" --numeric-owner -cf "$base.part" .
    mv "$base.part" "$base"
  fi
}

clean_up() {
  if $keep; then echo "The system is left in $root"; else rm -rf --one-file-system "$work"; fi
}

# Makes the system in $root, which goes when the script ends.
make_bare_system() {
  ((EUID == 0)) || die "making a system takes root"
  work=$(mktemp -d -p "${TMPDIR:-/var/tmp}" kreel-bare.XXXXXX)
  root=$work/root
  trap clean_up EXIT
  mkdir -m 755 "$root"
  if [[ -f $base ]]; then tar -C "$root" --numeric-owner -xpf "$base"; else bootstrap; fi
  if [[ -n $mirror ]]; then echo "deb $mirror bookworm main" >"$root/etc/apt/sources.list"; fi
  cp --remove-destination -L /etc/resolv.conf /etc/hosts "$root/etc/"
  # The system shares this machine's processes and network, so its packages must start no daemon.
  printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
  chmod +x "$root/usr/sbin/policy-rc.d"
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
}

# inside SCRIPT: runs it there with sh -e, as root, with an environment of its own. The mounts belong to a
# private namespace and end with it. Unlike chroot, pivot_root lets the script make namespaces in turn.
inside() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount --propagation private env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
    DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} sh -ec '
    root=$1 script=$2
    shift 2
    mount --bind "$root" "$root"
    cd "$root"
    mount -t proc proc proc
    mount --rbind /sys sys
    mount --rbind /dev dev
    while [ $# -gt 0 ]; do
      mkdir -p "./$2"
      mount --bind "$1" "./$2"
      shift 2
    done
    pivot_root . mnt
    umount --lazy /mnt
    cd /root
    exec sh -ec "$script"' sh "$root" "$1" "${binds[@]}"
}
