# 250 ms in D, among longer sleeps in S and I, under the default preset.
# keep: trace.kreel
start_recorder -a
plant --comm sleeper sleep_d ms=250
plant sleep_s ms=400
plant decoy_sleep_idle ms=400
stop_recorder
