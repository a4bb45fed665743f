# Makes a cgroup for a service and one for a Docker container under $1, with Docker's file that names the second.
make_cgroups() {
  id=$(printf '4f2c9a%058d' 0)
  service=system.slice/secret-db.service
  container=system.slice/docker-$id.scope
  mkdir -p "$1/$service" "$1/$container" "/var/lib/docker/containers/$id"
  echo '{"Name":"/secret-web"}' >"/var/lib/docker/containers/$id/config.v2.json"
}

# Four calls outside, five in the service after a move, and then seven by a child of it. In the container, two
# calls, and then a spin against its quota. Each argument is the folder of a hierarchy.
run_in_cgroups() {
  known_calls calls 4 create /tmp/started await /tmp/moved calls 5 child 7 &
  mover=$!
  wait_until test -e /tmp/started
  for hierarchy in "$@"; do echo "$mover" >"$hierarchy/$service/cgroup.procs"; done
  touch /tmp/moved
  wait "$mover"
  # shellcheck disable=SC2016
  sh -c 'for root in "$@"; do echo $$ >"$root/$0/cgroup.procs"; done; exec known_calls calls 2 spin 800' "$container" "$@"
  rm /tmp/started /tmp/moved
  # The kernel adds the last throttled time when the period ends.
  sleep 0.5
}

# Records run_in_cgroups, with the scenario's own functions limit_container and throttled_ns. The quota should
# throttle the spin for 3.2 s. An emulated kernel sometimes fails to enforce it, and then there is nothing for
# the recording to show.
record_in_cgroups() {
  for attempt in 1 2 3; do
    limit_container
    start_recorder --preset sched,profile,counters -e "$calls" -a
    sleep 2
    run_in_cgroups "$@"
    stop_recorder
    throttled=$(throttled_ns)
    [ "$throttled" -lt 1600000000 ] || break
    [ "$attempt" -lt 3 ] || fail "the kernel did not enforce the quota"
    echo "the kernel throttled for only $throttled ns, so the cgroup is made again"
    rm trace.kreel
    for hierarchy in "$@"; do
      rmdir "$hierarchy/$container"
      mkdir "$hierarchy/$container"
    done
  done
  fact throttled_ns "$throttled"
}

calls='syscalls:sys_enter_lseek/fd==777777/'
