// SPDX-License-Identifier: MIT
/* Ways to hold a CPU. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>

#include "plant.h"

/*
 * Inlined, and seldom in the clock's code, so that nearly every sample has the planted function
 * innermost.
 */
static __always_inline void burn_a_moment(void) {
  unsigned int i;

  for (i = 0; i < 50000; i++) barrier();
}

static __always_inline void burn(struct request* request, bool yielding) {
  u64 start_ns = ktime_get_ns(), now_ns;

  do {
    burn_a_moment();
    if (yielding) cond_resched();
    now_ns = ktime_get_ns();
  } while (now_ns - start_ns < (u64)request->ms * NSEC_PER_MSEC);
  report_span(request, start_ns, now_ns);
}

static int report_spinner(struct request* request, unsigned int cpu) {
  if (request->cpu == PLANT_ANY_CPU) report(request, "cpu=%u\n", cpu);
  report_task(request, current);
  return 0;
}

static PLANTED int plant_preempt_off(struct request* request) {
  unsigned int cpu = get_cpu();

  burn(request, false);
  put_cpu();
  return report_spinner(request, cpu);
}

static PLANTED int plant_irq_off(struct request* request) {
  unsigned int cpu;

  local_irq_disable();
  cpu = smp_processor_id();
  burn(request, false);
  local_irq_enable();
  return report_spinner(request, cpu);
}

static PLANTED int plant_softirqs_off(struct request* request) {
  unsigned int cpu;

  local_bh_disable();
  cpu = smp_processor_id();
  burn(request, false);
  local_bh_enable();
  return report_spinner(request, cpu);
}

struct fast_timer {
  struct hrtimer timer;
  ktime_t period;
  struct irq_work echo;
  unsigned int echoes, echoes_left;
};

/* The emulator's timers are too coarse for a storm, but a CPU can interrupt itself at any rate. */
static void echo_again(struct irq_work* work) {
  struct fast_timer* fast = container_of(work, struct fast_timer, echo);

  if (--fast->echoes_left) irq_work_queue(work);
}

static enum hrtimer_restart fire_again(struct hrtimer* timer) {
  struct fast_timer* fast = container_of(timer, struct fast_timer, timer);

  if (!fast->echoes_left) {
    fast->echoes_left = fast->echoes;
    irq_work_queue(&fast->echo);
  }
  hrtimer_forward_now(timer, fast->period);
  return HRTIMER_RESTART;
}

/* The timer is not on the stack, which the kernel's debugging options would object to. */
static int plant_timer_storm(struct request* request) {
  struct fast_timer* fast = kzalloc(sizeof(*fast), GFP_KERNEL);

  if (!fast) return -ENOMEM;
  fast->period = ns_to_ktime((u64)max(request->every_us, 10U) * NSEC_PER_USEC);
  fast->echoes = request->batch;
  init_irq_work(&fast->echo, echo_again);
  hrtimer_init(&fast->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
  fast->timer.function = fire_again;
  hrtimer_start(&fast->timer, fast->period, HRTIMER_MODE_REL_PINNED);
  msleep_interruptible(request->ms);
  hrtimer_cancel(&fast->timer);
  irq_work_sync(&fast->echo);
  kfree(fast);
  return 0;
}

/* Healthy: all its time is in one kernel function, but it lets others run. */
static PLANTED int plant_decoy_busy(struct request* request) {
  burn(request, true);
  return report_spinner(request, raw_smp_processor_id());
}

struct slow_tasklet {
  struct tasklet_struct tasklet;
  struct request* request;
  struct completion done;
};

static PLANTED void plant_slow_tasklet(struct tasklet_struct* tasklet) {
  struct slow_tasklet* slow = from_tasklet(slow, tasklet, tasklet);

  burn(slow->request, false);
  complete(&slow->done);
}

static PLANTED int plant_slow_softirq(struct request* request) {
  struct slow_tasklet slow = {.request = request};
  unsigned int cpu;

  init_completion(&slow.done);
  tasklet_setup(&slow.tasklet, plant_slow_tasklet);
  local_bh_disable();
  cpu = smp_processor_id();
  tasklet_schedule(&slow.tasklet);
  local_bh_enable();
  wait_for_completion(&slow.done);
  tasklet_kill(&slow.tasklet);
  report(request, "handler=plant_slow_tasklet\n");
  return report_spinner(request, cpu);
}

/* What a locking thread waits first, so that the command's report can leave the guest. */
#define LOCK_DELAY_MS 1000

static __always_inline void announce_lock(void) {
  msleep_interruptible(LOCK_DELAY_MS);
  pr_crit("plant: CPU %u locked for good\n", raw_smp_processor_id());
}

static PLANTED int plant_preempt_off_forever(void* unused) {
  announce_lock();
  preempt_disable();
  while (!kthread_should_stop()) burn_a_moment();
  preempt_enable();
  return 0;
}

static PLANTED int plant_irq_off_forever(void* unused) {
  announce_lock();
  local_irq_disable();
  while (!kthread_should_stop()) burn_a_moment();
  local_irq_enable();
  return 0;
}

static int start_locking_thread(struct request* request, int (*lock)(void* unused)) {
  struct task_struct* thread;

  if (request->cpu == PLANT_ANY_CPU) return refuse(request, "needs cpu=");
  thread = kthread_create(lock, NULL, "%s", request->name);
  if (IS_ERR(thread)) return PTR_ERR(thread);
  /* Nobody stops the thread, so its code must stay. */
  __module_get(THIS_MODULE);
  kthread_bind(thread, request->cpu);
  report_task(request, thread);
  report(request, "start_ns=%llu\n", ktime_get_ns() + LOCK_DELAY_MS * NSEC_PER_MSEC);
  wake_up_process(thread);
  return 0;
}

static int start_preempt_off_forever(struct request* request) {
  return start_locking_thread(request, plant_preempt_off_forever);
}

static int start_irq_off_forever(struct request* request) {
  return start_locking_thread(request, plant_irq_off_forever);
}

const struct command spin_commands[] = {COMMAND(preempt_off),
                                        COMMAND(irq_off),
                                        COMMAND(softirqs_off),
                                        COMMAND(timer_storm),
                                        COMMAND(decoy_busy),
                                        COMMAND(slow_softirq),
                                        {"preempt_off_forever", start_preempt_off_forever},
                                        {"irq_off_forever", start_irq_off_forever},
                                        {}};
