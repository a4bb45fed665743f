# 250 ms in D, among longer sleeps in S and I, under the default preset.
# keep: trace.kreel
# On the emulated Arm CPU, 1% pays only for the floor, which cannot time so short a sleep.
budget=1
if [ "$(uname -m)" = aarch64 ]; then budget=25; fi
start_recorder -a --max-overhead $budget
plant --comm sleeper sleep_d ms=250
plant sleep_s ms=400
plant decoy_sleep_idle ms=400
stop_recorder
