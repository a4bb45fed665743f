# Leaves the machine in a mess, for selftest-tidy-2 to inspect.
# core: yes
sysctl -w kernel.watchdog_thresh=3 kernel.hostname=changed
echo 0 >/sys/devices/system/cpu/cpu1/online
modprobe null_blk
dd if=/dev/nullb0 of=/dev/null count=1
mkdir /tmp/mounted /sys/fs/cgroup/left
mount -t tmpfs left /tmp/mounted
echo 'p:left_behind kfree' >/sys/kernel/tracing/kprobe_events
plant hang name=left-behind
pidof left-behind
plant --comm left-running sleep_s ms=600000 &
wait_until pidof left-running
umount /sys/kernel/tracing
