# Reads that device mapper splits over two quick disks, and 2 s later others that start at their last pieces.
# core: yes
# keep: trace.kreel
modprobe null_blk nr_devices=2
modprobe dm_mod
wait_until test -b /dev/nullb1
dmsetup create striped --noudevsync --table '0 131072 striped 2 128 /dev/nullb0 0 /dev/nullb1 0'
start_recorder --preset block -a
dd if=/dev/dm-0 of=/dev/null bs=256k count=20 iflag=direct
sleep 2
dd if=/dev/dm-0 of=/dev/null bs=256k count=20 iflag=direct,skip_bytes skip=65536
stop_recorder
dmsetup remove striped --noudevsync
fact reads 40
