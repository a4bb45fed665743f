# A leak of 20,000 objects, of which the kernel's filter keeps one address in 16.
# keep: trace.kreel

# shellcheck source=/dev/null
. /scenarios/shared/leaks.sh
start_recorder --preset kmemleak --sample 1/16 -a
plant leak_kmalloc count=20000 size=192
plant storm count=20000
plant_decoys
sleep 1
stop_recorder
