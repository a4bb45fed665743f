# A leak, and near the end a ring that overflows by a few hundred frees while the recorder is stopped.
# keep: trace.kreel
start_recorder --preset kmemleak -a -m 1M
plant leak_kmalloc count=8000 size=64 every_us=400
plant leak_some count=40 size=96
sleep 1
kill -STOP "$recorder"
plant storm count=4500 cpu=0
kill -CONT "$recorder"
stop_recorder
