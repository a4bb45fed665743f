# The same with version 1, whose controllers are mounted one by one.
# cmdline: cgroup_enable=memory
# keep: trace.kreel
# shellcheck source=shared/containers.sh
. /scenarios/shared/containers.sh
root=/sys/fs/cgroup
umount $root
mount -t tmpfs cgroups $root
for controllers in cpu,cpuacct memory; do
  mkdir $root/$controllers
  mount -t cgroup -o $controllers cgroup $root/$controllers || skip "this kernel has no version 1 of the controller $controllers"
  make_cgroups $root/$controllers
done

limit_container() {
  echo 20000 >"$root/cpu,cpuacct/$container/cpu.cfs_quota_us"
  echo 64M >"$root/memory/$container/memory.limit_in_bytes"
}
throttled_ns() { awk '$1 == "throttled_time" { print $2 }' "$root/cpu,cpuacct/$container/cpu.stat"; }
record_in_cgroups $root/cpu,cpuacct $root/memory
