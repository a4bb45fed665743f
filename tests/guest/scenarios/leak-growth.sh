# A steady leak beside a larger cache that fills once; then captures narrowed by size and cache, and of pages.
# keep: trace.kreel size.kreel cache.kreel pages.kreel
kreel-record --preset kmemleak -- sh -c \
  'plant fill_cache_once count=3000; plant leak_cache count=400 every_us=8000; sleep 1'
kreel-record --preset kmemleak --size 900-1K -o size.kreel -- sh -c \
  'plant --as large leak_kmalloc count=31 size=1000; plant --as small leak_kmalloc size=64; sleep 1'
kreel-record --preset kmemleak --cache plant_leaky -o cache.kreel -- sh -c \
  'plant --as cached leak_cache count=41; plant --as uncached leak_kmalloc; sleep 1'
kreel-record --preset kmemleak --pages -o pages.kreel -- sh -c \
  'plant leak_pages count=23 order=2; plant decoy_balanced; sleep 1'
