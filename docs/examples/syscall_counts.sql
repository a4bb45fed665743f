-- How often each system call returned, and how often with an error.
--   kreel-record --preset syscalls -- COMMAND
--   kreel sql trace.kreel -f syscall_counts.sql
SELECT syscall_name(id) AS syscall, count(*) AS calls, sum(ret BETWEEN -4095 AND -1) AS errors
FROM sys_exit
GROUP BY id
ORDER BY calls DESC, syscall;
