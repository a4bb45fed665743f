// SPDX-License-Identifier: MIT
/* Ways to keep a task off the CPU. */
#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/sched/task.h>

#include "plant.h"

#define MAX_HUNG_TASKS 16

static DEFINE_MUTEX(hung_lock);
static struct task_struct* hung_tasks[MAX_HUNG_TASKS];
static unsigned int hung_count;

static __always_inline void sleep_in(unsigned int state, unsigned int ms) {
  ktime_t length = ms_to_ktime(ms);

  set_current_state(state);
  schedule_hrtimeout(&length, HRTIMER_MODE_REL);
}

static __always_inline int measure_sleep(struct request* request, unsigned int state) {
  u64 start_ns = ktime_get_ns();

  sleep_in(state, request->ms);
  report_span(request, start_ns, ktime_get_ns());
  report_task(request, current);
  return 0;
}

static PLANTED int plant_sleep_d(struct request* request) {
  return measure_sleep(request, TASK_UNINTERRUPTIBLE);
}

static PLANTED int plant_sleep_s(struct request* request) {
  return measure_sleep(request, TASK_INTERRUPTIBLE);
}

/* Healthy: state I has the bit of D set, and is not D. */
static PLANTED int plant_decoy_sleep_idle(struct request* request) {
  return measure_sleep(request, TASK_IDLE);
}

/* The thread does not run yet. It stays valid for stop_thread even if it ends by itself. */
static struct task_struct* create_thread(struct request* request, int (*body)(void*), void* data) {
  struct task_struct* thread = kthread_create(body, data, "%s", request->name);

  if (!IS_ERR(thread)) {
    get_task_struct(thread);
    if (request->cpu != PLANT_ANY_CPU) kthread_bind(thread, request->cpu);
  }
  return thread;
}

static void stop_thread(struct task_struct* thread) {
  kthread_stop(thread);
  put_task_struct(thread);
}

static PLANTED int plant_hang(void* started) {
  complete(started);
  for (;;) {
    set_current_state(TASK_UNINTERRUPTIBLE);
    if (kthread_should_stop()) break;
    schedule();
  }
  __set_current_state(TASK_RUNNING);
  return 0;
}

static int add_hung_task(struct request* request) {
  DECLARE_COMPLETION_ONSTACK(started);
  struct task_struct* thread;

  if (hung_count == MAX_HUNG_TASKS) return refuse(request, "too many hung tasks");
  thread = create_thread(request, plant_hang, &started);
  if (IS_ERR(thread)) return PTR_ERR(thread);
  hung_tasks[hung_count++] = thread;
  wake_up_process(thread);
  wait_for_completion(&started);
  while (task_state_to_char(thread) != 'D' || READ_ONCE(thread->on_cpu)) msleep(1);
  report_task(request, thread);
  report(request, "start_ns=%llu\n", ktime_get_ns());
  return 0;
}

static int start_hang(struct request* request) {
  int error;

  mutex_lock(&hung_lock);
  error = add_hung_task(request);
  mutex_unlock(&hung_lock);
  return error;
}

void release_hung_tasks(void) {
  mutex_lock(&hung_lock);
  while (hung_count) stop_thread(hung_tasks[--hung_count]);
  mutex_unlock(&hung_lock);
}

static int plant_release(struct request* request) {
  report(request, "start_ns=%llu\n", ktime_get_ns());
  release_hung_tasks();
  return 0;
}

struct contended_mutex {
  struct mutex mutex;
  struct completion taken;
  unsigned int ms;
};

static PLANTED int plant_hold_mutex(void* data) {
  struct contended_mutex* contended = data;

  mutex_lock(&contended->mutex);
  complete(&contended->taken);
  sleep_in(TASK_INTERRUPTIBLE, contended->ms);
  mutex_unlock(&contended->mutex);
  return 0;
}

/* A chain of wakers: a timer wakes the holder, who wakes the caller. */
static PLANTED int plant_wait_for_mutex(struct request* request) {
  struct contended_mutex contended = {.ms = request->ms};
  struct task_struct* holder;
  u64 start_ns;

  mutex_init(&contended.mutex);
  init_completion(&contended.taken);
  holder = create_thread(request, plant_hold_mutex, &contended);
  if (IS_ERR(holder)) return PTR_ERR(holder);
  wake_up_process(holder);
  wait_for_completion(&contended.taken);

  start_ns = ktime_get_ns();
  mutex_lock(&contended.mutex);
  report_span(request, start_ns, ktime_get_ns());
  mutex_unlock(&contended.mutex);

  report_task(request, current);
  report(request, "holder_tid=%d\nholder_comm=%s\n", holder->pid, holder->comm);
  stop_thread(holder);
  return 0;
}

static DEFINE_MUTEX(first_mutex);
static DEFINE_MUTEX(second_mutex);

/* Takes mutex number `order`, sleeps, and with `count=2` takes the other too. A signal ends any of its waits.
 */
static PLANTED int plant_take_mutex(struct request* request) {
  struct mutex *outer = request->order ? &second_mutex : &first_mutex,
               *inner = request->order ? &first_mutex : &second_mutex;

  if (mutex_lock_killable(outer)) return 0;
  sleep_in(TASK_INTERRUPTIBLE, request->ms);
  if (request->count == 2 && !mutex_lock_killable(inner)) mutex_unlock(inner);
  mutex_unlock(outer);
  return 0;
}

static unsigned int cpu_start_ms;

static int delay_cpu_start(unsigned int cpu) {
  msleep(cpu_start_ms);
  return 0;
}

/* Brings every offline CPU online. The pause comes once perf accepts events for it, but before it runs. */
static int plant_slow_cpu_start(struct request* request) {
  int state, cpu, error = 0;

  cpu_start_ms = request->ms;
  state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "plant:delay", delay_cpu_start, NULL);
  if (state < 0) return state;
  for_each_present_cpu(cpu) {
    if (!error && !cpu_online(cpu)) error = add_cpu(cpu);
  }
  cpuhp_remove_state_nocalls(state);
  return error;
}

const struct command sleep_commands[] = {
    COMMAND(sleep_d),        COMMAND(sleep_s),        COMMAND(decoy_sleep_idle),
    COMMAND(wait_for_mutex), COMMAND(take_mutex),     {"hang", start_hang},
    COMMAND(release),        COMMAND(slow_cpu_start), {}};
