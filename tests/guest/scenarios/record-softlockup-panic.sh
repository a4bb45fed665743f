# The kernel panics over a locked CPU, 10 s after it was locked.
# end: panic
# shellcheck source=shared/lock-a-cpu.sh
. /scenarios/shared/lock-a-cpu.sh
sysctl -qw kernel.watchdog_thresh=5 kernel.softlockup_panic=1
lock_recorders_cpu 1
