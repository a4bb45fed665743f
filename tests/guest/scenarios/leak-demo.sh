# What `./dev demo` replays when it may not record.
# keep: trace.kreel
kreel-record --preset kmemleak -d 8s -- hold_pipes
fact pipes 400
