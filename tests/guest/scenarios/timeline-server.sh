# For the viewer: system calls and disk requests beside the scheduler, a wait for a mutex, one slow fsync among quick
# ones, and two services that use a CPU in turn.
# keep: trace.kreel
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

# note_time NAME: the time since boot, in hundredths of a second.
note_time() { fact "$1" "$(cut -d ' ' -f 1 /proc/uptime | tr -d .)"; }

fact disk.delay_ns 150000000
disk irqmode=2 completion_nsec=150000000
wait_until test -b /dev/nullb0
started=''
start_recorder --preset default --max-overhead none --preset syscalls --preset block -a
cpus=3
run db.service logger io sync /tmp/log 4 100
run web.service renderer work 80 20
sleep 1
note_time first.begin
sleep 1
note_time first.end
kill -KILL "$!"
run batch.service indexer work 80 20
sleep 1
note_time second.begin
sleep 1
note_time second.end
kill -KILL "$!"
plant --comm reader wait_for_mutex ms=300 name=holder
run db.service archiver io sync /dev/nullb0 4 60000
sleep 2
stop_recorder
stop_work
wait
remove_disk
find "$cgroups" -mindepth 1 -depth -type d -exec rmdir {} +
