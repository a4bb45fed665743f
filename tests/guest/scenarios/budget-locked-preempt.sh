# Below the level full, a CPU locks with preemption off. The load ends, so the recorder would now step up, and new tasks
# pile up, for each of which it opens a file. Neither must stop it from writing. Then the power goes.
# end: kill 25 locked for good
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
start_below_full
plant preempt_off_forever cpu=1
taskset 1 sh -c "sleep 2; seq 250 | while read -r _; do sleep 1000 & done" &
