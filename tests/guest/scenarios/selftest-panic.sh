# A soft lockup that panics the kernel ends the scenario, and the disk is read all the same.
# end: panic
sysctl -w kernel.watchdog_thresh=1 kernel.softlockup_panic=1
seq 1000 | dd of=synced conv=fsync
plant preempt_off_forever cpu=0 name=locker
