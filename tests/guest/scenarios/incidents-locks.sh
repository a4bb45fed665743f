# Tasks that wait for a lock, and healthy look-alikes.
# keep: mutex-flood.kreel mmap-flood.kreel cycle-flood.kreel deadlock-flood.kreel convoy-flood.kreel flock-flood.kreel
# timeout: 400
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

# The holders of the kernel's locks need BPF. This budget is small enough to force the floor even so.
flood_options='--max-overhead 3'

mutex() {
  run_plant holder take_mutex ms=60000
  sleep 1
  run_plant victim take_mutex
}
mutex_healthy() {
  run_plant holder take_mutex ms=60000
  run_plant other take_mutex order=1 ms=60000
}

mmap() { run db.service server map 300; }
mmap_healthy() { run db.service server map 1; }

cycle() {
  run_plant left take_mutex order=0 count=2 ms=1000
  run_plant right take_mutex order=1 count=2 ms=1000
}
cycle_healthy() {
  run_plant left take_mutex order=0 count=2 ms=20
  run_plant right take_mutex order=0 count=2 ms=20
}

deadlock() { run app.service server deadlock; }
deadlock_healthy() { run app.service server pool 8; }

convoy() { run app.service server mutex 6 10 1; }
convoy_healthy() { run app.service server mutex 3 1 30; }

flock() {
  run cron.service holder flock /tmp/lock 700 1
  run app.service victim flock /tmp/lock 1 10
}
# A standby waits for the lock of its leader.
flock_healthy() {
  run app.service leader flock /tmp/lock 60000 1
  usleep 500000
  run app.service standby flock /tmp/lock 1 1
}

record_cases mutex mmap cycle deadlock convoy flock
