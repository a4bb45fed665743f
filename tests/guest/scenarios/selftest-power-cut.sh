# What reached the disk before a CPU locked up outlives QEMU, and what did not is gone.
# end: kill 2 locked for good
seq 1000 | dd of=synced conv=fsync
seq 1000 >unsynced
plant preempt_off_forever cpu=1
