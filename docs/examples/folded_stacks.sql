-- CPU samples as folded stacks, for a flame graph tool.
--   kreel-record --preset profile -a -d 10s
--   kreel sql trace.kreel --no-header -f folded_stacks.sql
SELECT replace(comm, ';', ':') || ';' || coalesce(stack, '[no stack]') || ' ' || count(*) AS folded
FROM cpu_clock
WHERE tid != 0
GROUP BY comm, stack
ORDER BY folded;
