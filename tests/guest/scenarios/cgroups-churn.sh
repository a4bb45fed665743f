# A task passes through 2,000 cgroups that stay and 2,000 that go, and then runs in one more.
# timeout: 900
root=/sys/fs/cgroup
# Under emulation, the usual budget would not pay for the records of new tasks.
start_recorder --preset default --max-overhead 100 -e 'syscalls:sys_enter_lseek/fd==777777/' --max-memory 40M
for first in $(seq 0 100 3900); do
  folders=$(seq "$first" $((first + 99)) | sed "s|.*|$root/job&.scope|")
  # shellcheck disable=SC2086
  mkdir $folders
  for folder in $folders; do echo $$ >"$folder/cgroup.procs"; done
  echo $$ >$root/cgroup.procs
  # shellcheck disable=SC2086
  [ "$first" -lt 2000 ] || rmdir $folders
done
mkdir $root/last.service
# shellcheck disable=SC2016
sh -c 'echo $$ >$0/last.service/cgroup.procs; exec known_calls calls 3 spin 4000' $root
fact peak_kib "$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$recorder/status")"
stop_recorder
