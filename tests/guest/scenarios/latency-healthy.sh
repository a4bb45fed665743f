# A healthy machine, idle and then with more work than CPUs.
# keep: trace.kreel
start_recorder --preset sched,irq,block -a
sleep 0.5
for _ in 1 2 3 4; do
  timeout 1 dd if=/dev/zero of=/dev/null bs=64k &
  load="$load $!"
done
for _ in 1 2 3 4 5; do find /sys/kernel/mm | gzip >/tmp/listing.gz; done
for pid in $load; do wait "$pid" || true; done
stop_recorder
