# Tasks that do not get a CPU, and healthy look-alikes.
# keep: quota-quiet.kreel quota-flood.kreel neighbour-flood.kreel realtime-flood.kreel shortage-flood.kreel forks-flood.kreel interrupts-flood.kreel softirqs-flood.kreel
# timeout: 400
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

quota() {
  limit web.service cpu.max '20000 100000'
  run web.service victim work 50 0
  run other.service bystander work 5 20
  seconds=6
}
quota_healthy() {
  limit web.service cpu.max '80000 100000'
  run web.service victim work 5 20
}

neighbour() {
  limit batch.service cpu.weight 1000
  run web.service victim work 30 1
  run batch.service hog work 1000 0
  run batch.service hog work 1000 0
}
# Batch work at a low priority is meant to wait.
neighbour_healthy() {
  limit batch.service cpu.weight 1
  run web.service server work 1000 0
  run batch.service batch work 1000 0
  renice 19 $!
}

realtime() {
  run web.service victim work 5 1
  usleep 300000
  run audio.service hog work 900 20 real-time
}
realtime_healthy() {
  run web.service victim work 5 1
  run audio.service player work 1 20 real-time
}

shortage() { for _ in 1 2 3 4 5 6 7 8; do run web.service victim work 1000 0; done; }
shortage_healthy() { for _ in 1 2; do run web.service victim work 1000 0; done; }

forks() {
  run cron.service forker start threads 0
  cpus=1
  run cron.service forker start threads 0
  cpus=''
}
forks_healthy() { run cron.service forker start processes 50; }

interrupts() { run_plant stormer timer_storm every_us=1000 batch=32 ms=10000; }
interrupts_healthy() { run_plant stormer timer_storm every_us=2000 batch=2 ms=10000; }

softirqs() { run_plant driver softirqs_off ms=1500; }
softirqs_healthy() { run_plant driver decoy_busy ms=1500; }

record_cases quota neighbour realtime shortage forks interrupts softirqs
