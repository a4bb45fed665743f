# CPU 1 is locked for good, with the recorder last seen on it, and then the power goes.
# end: kill 15 locked for good
# shellcheck source=shared/lock-a-cpu.sh
. /scenarios/shared/lock-a-cpu.sh
lock_recorders_cpu 1
