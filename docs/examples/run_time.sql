-- Each thread's time on a CPU, and its time waiting for one. Where `partial` is 1, lost events or the trace's
-- edges cut one of those stretches, so the times are lower bounds.
--   kreel-record --preset sched -a -d 10s
--   kreel sql trace.kreel -f run_time.sql
SELECT tid,
       comm,
       sum(duration_ns * (state = 'running')) AS running_ns,
       sum(duration_ns * (state = 'runnable')) AS waiting_ns,
       sum(state = 'running') AS runs,
       max(begins != 'seen' OR ends != 'seen') AS partial
FROM slices
WHERE state IN ('running', 'runnable')
GROUP BY tid, comm
ORDER BY running_ns DESC;
