# Known traffic and signals, as the guest's kernels describe them.
# keep: net.kreel signal.kreel
kreel-record --preset net -o net.kreel -- known_traffic known0 7000 >>"$TRUTH"
kreel-record --preset signal -o signal.kreel -- known_signals >>"$TRUTH"
