# One server, recorded as it usually is and with one change at a time.
# keep: usual.kreel again.kreel function.kreel disk.kreel quota.kreel
# timeout: 240
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

# record_server NAME ROUNDS DISK_NANOSECONDS CPU_MAX
record_server() {
  disk irqmode=2 completion_nsec="$3"
  limit db.service cpu.max "$4"
  (
    echo 0 >$cgroups/db.service/cgroup.procs
    exec taskset 2 page_server /dev/nullb0 "$2"
  ) &
  started=$!
  sleep 1
  # shellcheck disable=SC2086 # a list of options
  start_recorder -q --preset default $flood_options -o "$1.kreel"
  sleep 12
  stop_recorder
  stop_work
  wait
  remove_disk
  rmdir $cgroups/db.service
}

record_server usual 1 500000 max
record_server again 1 500000 max
record_server function 8 500000 max
record_server disk 1 10000000 max
record_server quota 1 500000 '10000 100000'
