# A slow disk starts a burst of disk requests. A healthy one does not.
# keep: slow.kreel
modprobe null_blk
start_recorder --max-overhead 100 -o healthy.kreel
dd if=/dev/nullb0 of=/dev/null bs=4k count=500 iflag=direct
sleep 2
stop_recorder
rmmod null_blk

modprobe null_blk irqmode=2 completion_nsec=300000000
start_recorder --max-overhead 100 -o slow.kreel
dd if=/dev/nullb0 of=/dev/null bs=4k count=24 iflag=direct
stop_recorder
