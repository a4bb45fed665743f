# An incident is a function `NAME`, which starts some work in the background, and a function `NAME_healthy`, which
# starts a healthy look-alike. `NAME_before` and `NAME_after`, if they exist, prepare the machine and restore it.
# The work runs on CPU 1, and the flood of context switches on CPU 0.

plant steady_tracepoints
cgroups=/sys/fs/cgroup
echo '+cpu +memory +io' >$cgroups/cgroup.subtree_control

# run CGROUP NAME ARGUMENT...: starts `trouble` under that name.
run() {
  mkdir -p "$cgroups/$1"
  (
    echo 0 >"$cgroups/$1/cgroup.procs"
    name=$2
    shift 2
    NAME=$name exec taskset "${cpus:-2}" trouble "$@"
  ) &
  started="$started $!"
}

# run_plant NAME COMMAND...: the same for a command of the module.
run_plant() {
  TRUTH=/dev/null taskset 2 plant --comm "$@" &
  started="$started $!"
}

# limit CGROUP FILE VALUE
limit() {
  mkdir -p "$cgroups/$1"
  echo "$3" >"$cgroups/$1/$2"
}

# disk SETTING=VALUE...: makes /dev/nullb0. It goes through configfs, because an old module lacks some options.
null_disk=/run/config/nullb/nullb0
disk() {
  modprobe null_blk nr_devices=0
  mkdir -p /run/config
  mount -t configfs none /run/config
  mkdir $null_disk
  for setting in size=2048 "$@" power=1; do
    echo "${setting#*=}" >"$null_disk/${setting%=*}"
  done
  # With a limit on its bandwidth, a larger request would never run.
  if [ "$(cat $null_disk/mbps)" != 0 ]; then echo 32 >/sys/block/nullb0/queue/max_sectors_kb; fi
}

remove_disk() {
  [ -d $null_disk ] || return 0
  rmdir $null_disk
  umount /run/config
  wait_until rmmod null_blk
}

stop_work() {
  # shellcheck disable=SC2086 # a list of ids
  kill -KILL $started 2>/dev/null || true
}

call_if_defined() {
  if type "$1" >/dev/null 2>&1; then "$@"; fi
}

# record_case NAME quiet|flood|healthy
record_case() {
  started='' flood=''
  call_if_defined "$1_before" "$2"
  if [ "$2" = flood ]; then
    # The emulator can hang a CPU that runs code while another CPU patches it. So the recorder shares the flood's.
    taskset -p 1 $$
    ping_pong &
    flood=$!
    # shellcheck disable=SC2086 # a list of options
    start_recorder --preset default $flood_options -o "$1-$2.kreel" 2>/run/said
    wait_until grep -q 'level floor' /run/said
    taskset -p 3 $$
  else
    start_recorder -q --preset default --max-overhead 25 -o "$1-$2.kreel"
  fi
  if [ "$2" = healthy ]; then "$1_healthy"; else "$1"; fi
  sleep "${seconds:-4}"
  stop_recorder
  started="$started $flood"
  stop_work
  call_if_defined "$1_after"
  wait
  remove_disk
  find $cgroups -mindepth 1 -depth -type d -exec rmdir {} +
}

# Emulation makes the floor about twelve times dearer, so the budgets are larger. The emulator cannot switch tasks
# fast enough to push long waits out of such a budget, so the flood is recorded without them.
flood_options='--max-overhead 14 --no-bpf'
if [ "$(uname -m)" = aarch64 ]; then flood_options='--max-overhead 20 --no-bpf'; fi

record_cases() {
  for incident; do
    for variant in quiet flood healthy; do
      console "recording $incident-$variant"
      seconds=''
      record_case "$incident" "$variant"
    done
  done
}
