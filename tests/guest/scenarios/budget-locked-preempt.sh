# Below the level full, a CPU locks with preemption off. The load ends, so the recorder would now step up, which must not
# stop it from writing. Then the power goes.
# end: kill 25 locked for good
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
start_below_full
plant preempt_off_forever cpu=1
