# perf, not kreel, counts the allocations that the module says it made.
# core: yes
need_perf
grep '\[plant\]' /proc/kallsyms | grep -v __pfx_ | sort >/tmp/symbols

# called_from FUNCTION: a kernel filter for the allocations that a function of the module makes.
called_from() {
  grep -A1 -w "$1" /tmp/symbols | cut -d' ' -f1 |
    xargs printf 'call_site >= 0x%s && call_site < 0x%s'
}

perf stat -x, -o /tmp/counts \
  -e kmem:kmalloc --filter "$(called_from plant_leak_kmalloc) && bytes_alloc == 256" \
  -e kmem:kmem_cache_alloc --filter "$(called_from plant_leak_cache) && bytes_alloc == 264" \
  -e percpu:percpu_alloc_percpu --filter "size == 88" \
  -e kmem:mm_page_alloc --filter "order == 5" \
  -e kmem:kfree --filter "$(called_from plant_leak_some)" \
  -- sh -ec '
    plant leak_kmalloc count=137 size=200
    plant leak_cache count=61 every_us=2000
    plant leak_percpu count=23 size=88
    plant leak_pages count=7 order=5
    plant leak_some count=11 one_in=5'
awk -F, 'NF > 2 { print "perf." $3 "=" $1 }' /tmp/counts >>"$TRUTH"

plant fill_cache_once count=500
fact slabinfo.plant_warm "$(awk '$1 == "plant_warm" { print $2 }' /proc/slabinfo)"

for decoy in balanced other_api other_cpu interrupt kfree_rcu krealloc failed zero_size \
  kfree_bulk cache_free_bulk kfree_rcu_headless; do
  plant "decoy_$decoy" count=70
done
plant --as long_bulk decoy_kfree_bulk count=300 batch=200
plant storm count=1000

for bad in nonsense 'storm count=0' 'storm colour=red' 'storm count' 'preempt_off_forever'; do
  if plant "$bad"; then fail "the module accepted '$bad'"; fi
done
