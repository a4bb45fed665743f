# A CPU is locked for good while the other is busy, so that the scheduler sees no reason to rescue anybody.
# end: kill 15 locked for good
# shellcheck source=shared/lock-a-cpu.sh
. /scenarios/shared/lock-a-cpu.sh
for _ in 1 2 3; do taskset 1 known_calls spin 100000 & done
lock_recorders_cpu 1
