# An idle machine, for the size of its trace.
# keep: trace.kreel
kreel-record --preset lockup -a -d 60s
