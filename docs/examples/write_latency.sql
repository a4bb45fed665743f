-- How long write() took, by second and by power of two: the cells of a heat map.
--   kreel-record -e 'syscalls:sys_e*_write' -- COMMAND
--   kreel sql trace.kreel -f write_latency.sql
WITH steps AS (
  SELECT event,
         time_ns AS end_ns,
         lag(event) OVER thread AS event_before,
         lag(time_ns) OVER thread AS start_ns
  FROM events
  WHERE event IN ('syscalls:sys_enter_write', 'syscalls:sys_exit_write')
  WINDOW thread AS (PARTITION BY tid ORDER BY time_ns)
)
SELECT start_ns / 1000000000 AS second, log2_bucket(end_ns - start_ns) AS at_least_ns, count(*) AS writes
FROM steps
WHERE event = 'syscalls:sys_exit_write'
  AND event_before = 'syscalls:sys_enter_write'
  -- Across a gap, the entry and the exit may be those of two calls.
  AND NOT EXISTS (SELECT 1 FROM gaps WHERE gaps.start_ns <= steps.end_ns AND gaps.end_ns >= steps.start_ns)
GROUP BY second, at_least_ns
ORDER BY second, at_least_ns;
