# Nothing leaks: an idle machine, then one where caches fill, files are made and processes come, go and stay.
# keep: idle.kreel loaded.kreel
kreel-record --preset kmemleak -a -d 2s -o idle.kreel

start_recorder --preset kmemleak -a -o loaded.kreel
find /sys/kernel /sys/module/plant /proc/sys -maxdepth 3 | head -n 1500 | xargs stat >/dev/null 2>&1 || true
plant fill_cache_once count=500
for round in $(seq 20); do
  for file in 1 2 3 4 5 6 7 8; do echo text >"/tmp/$round.$file"; done
  sleep 1000 &
  usleep 50000
done
sleep 1
stop_recorder
