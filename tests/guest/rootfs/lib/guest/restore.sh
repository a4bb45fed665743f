# shellcheck shell=dash
# Gives each scenario the same machine, however the one before it ended.

prepare_machine() {
  [ -e /sys/kernel/tracing/events ] || mount -t tracefs tracefs /sys/kernel/tracing
  [ -e /proc/plant ] || modprobe plant
}

list_sysctls() {
  find /proc/sys/kernel /proc/sys/vm -maxdepth 1 -type f -perm -600 \
    ! -name ns_last_pid ! -name tainted ! -name stat_refresh -exec grep -s '' {} +
}

list_modules() {
  cut -d' ' -f1 /proc/modules
}

list_mounts() {
  cut -d' ' -f2 /proc/mounts
}

remember_machine() {
  sysctls_at_boot=$(list_sysctls)
  modules_at_boot=$(list_modules)
  mounts_at_boot=$(list_mounts)
}

restore_sysctls() {
  local file value
  echo "$sysctls_at_boot" | grep -vxF "$(list_sysctls)" | while IFS=: read -r file value; do
    echo "$value" >"$file"
  done
}

# Must run in process 1, which alone survives it.
restore_machine() {
  local file
  kill -KILL -1 2>/dev/null
  [ ! -e /proc/plant ] || echo reset >/proc/plant
  wait
  for file in /sys/devices/system/cpu/cpu*/online; do
    echo 1 >"$file"
  done
  restore_sysctls
  list_mounts | grep -vxF "$mounts_at_boot" | tac | xargs -r umount -l
  list_modules | grep -vxF "$modules_at_boot" | xargs -r rmmod
  find /sys/fs/cgroup -mindepth 1 -depth -type d -exec rmdir {} +
  find /run /tmp -mindepth 1 -maxdepth 1 -exec rm -rf {} +
  prepare_machine
  if grep -q . /sys/kernel/tracing/dynamic_events; then
    echo 0 >/sys/kernel/tracing/events/enable
    : >/sys/kernel/tracing/dynamic_events
  fi
}
