# Faults that only diagnose puts together: a chain of wakers, a slow disk with its waiters, and a growing cache.
# keep: chain.kreel disk.kreel cache.kreel leak.kreel
# timeout: 600
# The emulator is too slow to stay at the level full, and lower levels leave out the sleeps of kernel threads.
start_recorder -a --max-overhead none -o chain.kreel
plant --comm waiter wait_for_mutex ms=1500 name=holder
stop_recorder

modprobe null_blk irqmode=2 completion_nsec=300000000
start_recorder --preset default,block -a -o disk.kreel
dd if=/dev/nullb0 of=/dev/null bs=4k count=8 iflag=direct
stop_recorder

# A slow guest has its slab caches read only every few seconds.
start_recorder --preset lockup,counters -a -o cache.kreel
plant fill_cache_once count=20000
plant leak_cache count=4000 every_us=5000
stop_recorder

plant reset
kreel-record --preset kmemleak,counters -o leak.kreel -- plant --as traced leak_cache count=4000 every_us=5000
