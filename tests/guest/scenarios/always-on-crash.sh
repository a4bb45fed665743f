# The default preset in a ring that has wrapped, when a CPU locks and then the power goes.
# end: kill 15 locked for good
start_recorder --preset default --counter-interval 200ms -e syscalls:sys_enter_splice --output-dir . --max-size 512K
fact trace "$(ls kreel-*.unfinished.kreel)"
# A ring that wraps in its first second shows no overwritten time, because its watermark has not moved yet.
sleep 2
numbered_calls 20000 200
plant preempt_off_forever cpu=1
