# Tasks that move between cgroups of version 2, one with a CPU quota and a memory limit.
# core: yes
# keep: trace.kreel target.kreel
# shellcheck source=shared/containers.sh
. /scenarios/shared/containers.sh
root=/sys/fs/cgroup
make_cgroups $root
for parent in $root $root/system.slice; do echo +cpu +memory +io >"$parent/cgroup.subtree_control"; done

# The quota should throttle the spin for 3.2 s. An emulated kernel sometimes fails to enforce it, and then
# there is nothing for the recording to show.
for attempt in 1 2 3; do
  echo '20000 100000' >"$root/$container/cpu.max"
  echo 64M >"$root/$container/memory.max"
  start_recorder --preset sched,profile,counters -e "$calls" -a
  sleep 2
  run_in_cgroups $root
  stop_recorder
  throttled_us=$(awk '$1 == "throttled_usec" { print $2 }' "$root/$container/cpu.stat")
  [ "$throttled_us" -lt 1600000 ] || break
  [ "$attempt" -lt 3 ] || fail "the kernel did not enforce the quota"
  echo "the kernel throttled for only $throttled_us us, so the cgroup is made again"
  rm trace.kreel
  rmdir "$root/$container"
  mkdir "$root/$container"
done
fact throttled_ns "${throttled_us}000"

start_recorder --preset sched -G "$service" -o target.kreel
run_in_cgroups $root
stop_recorder
