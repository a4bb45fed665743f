/* Leaks in several ways for about two seconds. Each function that leaks has "leak_" in its name. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

void* volatile last;

KEPT void leak_record(void) { last = malloc(1000); }
KEPT void leak_table(void) { last = calloc(50, 40); }
KEPT void leak_name(const char* name) { last = strdup(name); }
KEPT void leak_mapping(void) {
  last = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

KEPT void leak_aligned(void) {
  void* block = NULL;
  if (posix_memalign(&block, 64, 700) == 0) last = block;
}

KEPT void leak_log(void) {
  static char* log;
  static size_t size;
  last = log = realloc(log, size += 10000);
}

KEPT void work(void) { free(last = malloc(5000)); }

int main(void) {
  for (int round = 0; round < 200; ++round, usleep(10000)) {
    leak_record();
    leak_table();
    leak_name("a name that is long enough to matter, when it is copied often");
    leak_mapping();
    leak_aligned();
    leak_log();
    work();
  }
}
