# Tasks that move between cgroups of version 2, one with a CPU quota and a memory limit.
# core: yes
# keep: trace.kreel target.kreel
# shellcheck source=shared/containers.sh
. /scenarios/shared/containers.sh
root=/sys/fs/cgroup
make_cgroups $root
for parent in $root $root/system.slice; do echo +cpu +memory +io >"$parent/cgroup.subtree_control"; done

limit_container() {
  echo '20000 100000' >"$root/$container/cpu.max"
  echo 64M >"$root/$container/memory.max"
}
throttled_ns() { awk '$1 == "throttled_usec" { print $2 "000" }' "$root/$container/cpu.stat"; }
record_in_cgroups $root

start_recorder --preset sched -G "$service" -o target.kreel
run_in_cgroups $root
stop_recorder
