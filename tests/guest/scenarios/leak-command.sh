# Short recordings that follow a command, a process, and the whole machine.
# keep: trace.kreel process.kreel
kreel-record --preset kmemleak -- sh -c \
  'plant leak_kmalloc count=137 size=192; plant decoy_other_cpu; plant decoy_kfree_rcu; plant decoy_interrupt; sleep 1'

mkfifo /tmp/go
sh -c 'read -r _ </tmp/go; plant --as target leak_kmalloc count=61 size=64; plant --as target_decoy decoy_other_cpu; sleep 1000' &
start_recorder --preset kmemleak -p $! -o process.kreel
plant --as bystander leak_kmalloc count=500 size=64
echo >/tmp/go
wait_until grep -q '^target_decoy.objects' "$TRUTH"
sleep 1
stop_recorder
