# What the leak scenarios have in common.

# Every healthy use of memory that a naive pairing takes for a leak.
plant_decoys() {
  for decoy in balanced other_cpu interrupt other_api kfree_rcu_headless kfree_bulk cache_free_bulk krealloc \
    failed zero_size; do
    plant "decoy_$decoy" count=100
  done
  plant decoy_kfree_rcu count=200
  plant --as long_bulk decoy_kfree_bulk count=400 batch=200 size=512
}
