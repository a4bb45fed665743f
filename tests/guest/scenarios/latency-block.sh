# Disks that take 20 ms for a request, or next to nothing, and one that is given bios instead of requests.
# core: yes
# keep: trace.kreel healthy.kreel bio.kreel
use_disk() {
  wait_until test -b /dev/nullb0
  start_recorder --preset block -a -o "$1"
  dd if=/dev/nullb0 of=/dev/null bs=4096 count=25 iflag=direct
  dd if=/dev/zero of=/dev/nullb0 bs=4096 count=10 oflag=direct
  stop_recorder
  rmmod null_blk
}

fact delay_ns 20000000
fact reads 25
fact writes 10
modprobe null_blk irqmode=2 completion_nsec=20000000
echo mq-deadline >/sys/block/nullb0/queue/scheduler
use_disk trace.kreel
modprobe null_blk
use_disk healthy.kreel
# Newer kernels have dropped this mode.
if modprobe null_blk queue_mode=0 irqmode=2 completion_nsec=20000000 && [ ! -d /sys/block/nullb0/mq ]; then
  fact takes_bios yes
else
  rmmod null_blk || true
  modprobe null_blk
fi
use_disk bio.kreel
