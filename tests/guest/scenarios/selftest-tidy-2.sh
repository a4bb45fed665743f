# Describes the machine that a scenario starts on.
# core: yes
fact hostname "$(hostname)"
fact watchdog_thresh "$(sysctl -n kernel.watchdog_thresh)"
fact online_cpus "$(cat /sys/devices/system/cpu/online)"
fact leftovers "$({
  set +e # Finding nothing is no failure.
  grep null_blk /proc/modules
  grep ^left /proc/mounts
  find /tmp /sys/fs/cgroup -mindepth 1 -type d
  cat /sys/kernel/tracing/kprobe_events
  pidof left-behind left-running
} 2>&1 | xargs)"
