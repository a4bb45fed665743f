# The default preset in a ring that has wrapped, when a CPU locks and then the power goes.
# end: kill 15 locked for good
start_recorder --preset default --counter-interval 200ms -e syscalls:sys_enter_splice --output-dir . --max-size 512K
fact trace "$(ls kreel-*.unfinished.kreel)"
# A trace begins at the watermark of its oldest frame, and that first moves after about a second.
sleep 2
numbered_calls 20000 200
plant preempt_off_forever cpu=1
