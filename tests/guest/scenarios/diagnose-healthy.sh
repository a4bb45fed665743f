# Nothing is wrong: an idle machine, then one with more work than CPUs, a quick disk and new files and processes.
# keep: idle.kreel loaded.kreel
# timeout: 600
modprobe null_blk
kreel-record --preset default,block -a -d 6s -o idle.kreel

start_recorder --preset default,block -a -o loaded.kreel
sh -c 'while :; do :; done' &
dd if=/dev/zero of=/dev/null bs=1M &
for round in 1 2 3 4 5 6; do
  dd if=/dev/nullb0 of=/dev/null bs=4k count=20 iflag=direct
  for file in 1 2 3 4 5 6 7 8; do echo text >"/tmp/$round.$file"; done
  sleep 1000 &
  sleep 1
done
stop_recorder
