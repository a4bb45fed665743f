# A cache with very many partly used slabs, which Linux 6.1 walks with interrupts off for /proc/slabinfo.
# core: yes
plant fragment count=400000 one_in=10
fact partial_slabs "$(cut -d' ' -f1 /sys/kernel/slab/plant_leaky/partial)"
tail -n +3 /proc/slabinfo | cut -d' ' -f1 >names
start_recorder -a -e kprobe:get_slabinfo -o watched.kreel
kreel-record --preset counters -d 3s
stop_recorder
