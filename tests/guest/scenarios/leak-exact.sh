# Leaks of known size among healthy decoys, for the whole machine.
# core: yes
# keep: trace.kreel

# shellcheck source=/dev/null
. /scenarios/shared/leaks.sh
start_recorder --preset kmemleak -a
plant --comm leaker leak_kmalloc count=137 size=192
plant leak_percpu count=53 size=64
plant leak_some count=29 size=96 one_in=10
plant_decoys
sleep 1
stop_recorder
