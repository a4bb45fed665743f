# What the lockup preset writes while nothing happens.
kreel-record --preset lockup -d 30s
