# A task in D since before the recording, a 250 ms sleep in D, a wait for a mutex, and sleeps that are not D.
# core: yes
# keep: trace.kreel
plant hang name=stuck
start_recorder --preset sched -a
plant --comm napper sleep_d ms=250
plant --comm dozer sleep_s ms=250
plant --comm idler decoy_sleep_idle ms=300
plant --comm waiter wait_for_mutex ms=50 name=holder
stop_recorder
plant release
