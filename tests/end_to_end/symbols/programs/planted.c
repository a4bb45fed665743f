// Runs the steps on its command line, in order. Each test builds it in its own way. A "mark" is a system call
// that nothing else makes, from a known chain of functions. x86-64 only.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

void library_exported(void (*callback)(void)) __attribute__((weak));

static inline __attribute__((always_inline)) void planted_inlined(void) {
  long call = SYS_lseek;
  __asm__ volatile("syscall\n nop" : "+a"(call) : "D"(777777) : "rcx", "r11", "memory");  // line of the mark
}

KEPT static void planted_inner(void) {
  planted_inlined();  // line of the inlined call
  getpid();           // so that it has a frame
}

KEPT void planted_outer(void) {
  volatile char room[512];
  room[0] = 0;
  planted_inner();  // line of the inner call
  room[1] = room[0];
}

KEPT static void planted_handler(int number) {
  (void)number;
  planted_outer();
}

KEPT static void planted_raiser(void) {
  signal(SIGUSR1, planted_handler);
  raise(SIGUSR1);
}

KEPT static void planted_clock_reader(void) {
  while (clock() < CLOCKS_PER_SEC / 10) {
    for (int i = 0; i < 100000; ++i) time(NULL);
  }
}

enum { kSlotBytes = 64 };

// Generated code, in slots that each call their argument.
static unsigned char* slot(const char* number) {
  static const unsigned char kCode[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
  static unsigned char* page;
  if (page == NULL)
    page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memcpy(page + atoi(number) * kSlotBytes, kCode, sizeof kCode);
}

static void list_slot(const char* number, const char* name) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "a");
  fprintf(map, "%lx %x %s\n", (unsigned long)slot(number), kSlotBytes, name);
  fclose(map);
}

int main(int count, char** words) {
  (void)count;
  while (*++words != NULL) {
    const char* step = *words;
    if (strcmp(step, "mark") == 0) planted_outer();
    if (strcmp(step, "library") == 0) library_exported(planted_outer);
    if (strcmp(step, "signal") == 0) planted_raiser();
    if (strcmp(step, "clock") == 0) planted_clock_reader();
    if (strcmp(step, "run-slot") == 0) ((void (*)(void (*)(void)))slot(*++words))(planted_outer);
    if (strcmp(step, "list-slot") == 0) list_slot(words[1], words[2]), words += 2;
    if (strcmp(step, "sleep-ms") == 0) usleep(1000 * atoi(*++words));
    if (strcmp(step, "create") == 0) close(creat(*++words, 0600));
    if (strcmp(step, "detach") == 0 && fork() != 0) return 0;
    if (strcmp(step, "flood") == 0) {
      for (int left = atoi(*++words); left > 0; --left) lseek(777777, random(), 0);
    }
    if (strcmp(step, "await") == 0) {
      alarm(120);
      for (++words; access(*words, F_OK) != 0;) usleep(5000);
    }
  }
  return 0;
}
