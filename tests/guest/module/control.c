// SPDX-License-Identifier: MIT
/*
 * /proc/plant. Writing "COMMAND KEY=VALUE..." runs the command in the writing task. Reading the
 * same descriptor then gives "KEY=VALUE" lines, or the reason for a refusal.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "plant.h"

void report(struct request* request, const char* format, ...) {
  va_list arguments;

  va_start(arguments, format);
  request->report_length += vscnprintf(request->report + request->report_length,
                                       sizeof(request->report) - request->report_length, format, arguments);
  va_end(arguments);
}

void report_span(struct request* request, u64 start_ns, u64 end_ns) {
  report(request, "start_ns=%llu\nduration_ns=%llu\n", start_ns, end_ns - start_ns);
}

void report_task(struct request* request, struct task_struct* task) {
  report(request, "tid=%d\ncomm=%s\n", task->pid, task->comm);
}

int refuse(struct request* request, const char* reason) {
  request->report_length = 0;
  report(request, "%s\n", reason);
  return -EINVAL;
}

static int plant_reset(struct request* request) {
  release_hung_tasks();
  release_held();
  set_tracepoints_steady(false);
  return 0;
}

static int plant_free_leaks(struct request* request) {
  release_held();
  return 0;
}

static int plant_steady_tracepoints(struct request* request) {
  set_tracepoints_steady(true);
  return 0;
}

static const struct command control_commands[] = {
    COMMAND(reset), COMMAND(free_leaks), COMMAND(steady_tracepoints), {}};

static const struct command* find_command(const char* name) {
  static const struct command* const lists[] = {
      control_commands, leak_commands, decoy_commands, spin_commands, sleep_commands,
  };
  const struct command* command;
  size_t i;

  for (i = 0; i < ARRAY_SIZE(lists); i++)
    for (command = lists[i]; command->name; command++)
      if (!strcmp(command->name, name)) return command;
  return NULL;
}

static int parse_argument(struct request* request, const char* key, const char* value) {
  const struct {
    const char* key;
    unsigned int* value;
    unsigned int min, max;
  } numbers[] = {
      {"count", &request->count, 1, INT_MAX},
      {"size", &request->size, 1, SZ_1M},
      {"order", &request->order, 0, 8},
      {"every_us", &request->every_us, 0, 10 * USEC_PER_SEC},
      {"one_in", &request->one_in, 1, INT_MAX},
      {"batch", &request->batch, 1, PLANT_MAX_BATCH},
      {"ms", &request->ms, 1, 600 * MSEC_PER_SEC},
      {"cpu", &request->cpu, 0, nr_cpu_ids - 1},
  };
  size_t i;

  if (!value) return refuse(request, "an argument is KEY=VALUE");
  if (!strcmp(key, "name")) {
    if (strscpy(request->name, value, sizeof(request->name)) <= 0)
      return refuse(request, "a name has 1 to 15 bytes");
    return 0;
  }
  for (i = 0; i < ARRAY_SIZE(numbers); i++) {
    unsigned int* number = numbers[i].value;

    if (strcmp(key, numbers[i].key)) continue;
    if (!kstrtouint(value, 0, number) && *number >= numbers[i].min && *number <= numbers[i].max) return 0;
    report(request, "%s takes %u to %u\n", key, numbers[i].min, numbers[i].max);
    return -EINVAL;
  }
  return refuse(request, "unknown argument; see docs/internals/guest.md");
}

static int parse_arguments(struct request* request, char* words) {
  char* word;
  int error = 0;

  request->count = 100;
  request->size = 128;
  request->order = 0;
  request->every_us = 0;
  request->one_in = 10;
  request->batch = 32;
  request->ms = 100;
  request->cpu = PLANT_ANY_CPU;
  strscpy(request->name, "plant-thread", sizeof(request->name));

  while (!error && (word = strsep(&words, " "))) {
    const char* key = strsep(&word, "=");

    error = parse_argument(request, key, word);
  }
  return error;
}

static int run_on_cpu(const struct command* command, struct request* request) {
  int error;

  if (request->cpu == PLANT_ANY_CPU) return command->run(request);
  if (set_cpus_allowed_ptr(current, cpumask_of(request->cpu))) return refuse(request, "that CPU is offline");
  report(request, "cpu=%u\n", request->cpu);
  error = command->run(request);
  set_cpus_allowed_ptr(current, cpu_possible_mask);
  return error;
}

static ssize_t control_write(struct file* file, const char __user* data, size_t length, loff_t* position) {
  struct request* request = file->private_data;
  const struct command* command;
  char line[160], *words;
  int error;

  *position = 0;
  request->report_length = 0;
  if (length >= sizeof(line)) return refuse(request, "the command is too long");
  if (copy_from_user(line, data, length)) return -EFAULT;
  line[length] = '\0';
  words = strim(line);

  command = find_command(strsep(&words, " "));
  if (!command) return refuse(request, "unknown command; see docs/internals/guest.md");
  error = parse_arguments(request, words);
  if (error) return error;
  report(request, "function=plant_%s\n", command->name);
  return run_on_cpu(command, request) ?: length;
}

static ssize_t control_read(struct file* file, char __user* data, size_t length, loff_t* position) {
  const struct request* request = file->private_data;

  return simple_read_from_buffer(data, length, position, request->report, request->report_length);
}

static int control_open(struct inode* inode, struct file* file) {
  file->private_data = kzalloc(sizeof(struct request), GFP_KERNEL);
  return file->private_data ? 0 : -ENOMEM;
}

static int control_release(struct inode* inode, struct file* file) {
  kfree(file->private_data);
  return 0;
}

static const struct proc_ops control_operations = {
    .proc_open = control_open,
    .proc_read = control_read,
    .proc_write = control_write,
    .proc_release = control_release,
};

static int __init plant_init(void) {
  int error = held_init();

  if (!error && !proc_create("plant", 0600, NULL, &control_operations)) error = -ENOMEM;
  if (error) held_exit();
  return error;
}

static void __exit plant_exit(void) {
  remove_proc_entry("plant", NULL);
  release_hung_tasks();
  set_tracepoints_steady(false);
  held_exit();
}

module_init(plant_init);
module_exit(plant_exit);
MODULE_DESCRIPTION("Plants faults of known size for kreel's tests");
MODULE_LICENSE("Dual MIT/GPL");
