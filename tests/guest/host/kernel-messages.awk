# Turns the kernel's own complaints into `truth` facts: an answer that owes nothing to kreel.
# The details are those of the first complaint of each kind.

# watchdog: BUG: soft lockup - CPU#1 stuck for 4s! [plant:93]
match($0, /soft lockup - CPU#[0-9]+ stuck for [0-9]+s! \[.*\]/) && !soft_lockups++ {
  text = substr($0, RSTART, RLENGTH - 1)
  split(text, number, /[^0-9]+/)
  print "kernel.soft_lockup.cpu=" number[2]
  print "kernel.soft_lockup.seconds=" number[3]
  print_task("kernel.soft_lockup", substr(text, index(text, "[") + 1))
}

# INFO: task stuck:95 blocked for more than 2 seconds.
match($0, /INFO: task .* blocked for more than/) && !hung_tasks++ {
  text = substr($0, RSTART, RLENGTH)
  gsub(/^INFO: task | blocked for more than$/, "", text)
  print_task("kernel.hung_task", text)
}

/WARNING: |BUG: |BUG kmalloc|BUG plant/ && !/soft lockup|workqueue lockup/ { warnings++ }

END {
  print "kernel.soft_lockups=" soft_lockups + 0
  print "kernel.hung_tasks=" hung_tasks + 0
  print "kernel.warnings=" warnings + 0
}

function print_task(prefix, comm_and_tid) {
  match(comm_and_tid, /:[0-9]+$/)
  print prefix ".comm=" substr(comm_and_tid, 1, RSTART - 1)
  print prefix ".tid=" substr(comm_and_tid, RSTART + 1)
}
