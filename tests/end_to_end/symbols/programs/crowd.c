// Like planted.c, with steps that make it a large or an awkward program.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

enum { kPage = 4096, kFunctionBytes = 16 };

KEPT static void planted_inner(void) {
  long call = SYS_lseek;
  __asm__ volatile("syscall" : "+a"(call) : "D"(777777) : "rcx", "r11", "memory");
  getpid();  // so that it has a frame
}

KEPT static void planted_outer(void) { planted_inner(); }

// Maps the program's first page as code, with a hole after each copy so that no two merge.
static void map_many(int count) {
  const int file = open("/proc/self/exe", O_RDONLY);
  char* place = mmap(NULL, 2UL * kPage * count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < count; ++i)
    mmap(place + 2UL * kPage * i, kPage, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0);
  close(file);
}

static int crowd_pipe[2];

// Children that sleep until `disperse`. With `mappings`, each has that many of its own.
static void crowd(int count, int mappings) {
  int ready[2];
  if ((crowd_pipe[1] == 0 && pipe(crowd_pipe) != 0) || pipe(ready) != 0 ||
      fcntl(crowd_pipe[1], F_SETFD, FD_CLOEXEC) != 0)
    exit(1);
  for (int i = 0; i < count; ++i) {
    const pid_t child = fork();
    if (child < 0) exit(1);
    char byte = 0;
    if (child == 0) {
      close(crowd_pipe[1]);
      // Otherwise they would all have theirs at the same addresses.
      mmap(NULL, (size_t)kPage * (i + 1), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (mappings > 0) map_many(mappings);
      _exit(write(ready[1], &byte, 1) != 1 || read(crowd_pipe[0], &byte, 1) != 0);
    }
    if (read(ready[0], &byte, 1) != 1) exit(1);
  }
}

static void disperse(void) {
  close(crowd_pipe[1]);
  while (wait(NULL) > 0) {
  }
}

static char* generated;

// Functions named generated_N, each of which makes a mark. They are listed before they run, or all at the
// end.
static void generate(int count, int lists_first) {
  // mov $SYS_lseek, %eax; mov $777777, %edi; syscall; ret
  static const unsigned char kCode[] = {0xb8, 8, 0, 0, 0, 0xbf, 0x31, 0xde, 0x0b, 0, 0x0f, 0x05, 0xc3};
  char* code = mmap(NULL, (size_t)count * kFunctionBytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  for (int pass = 0; pass < 2; ++pass) {
    FILE* map = pass != lists_first ? fopen(path, "a") : NULL;
    for (int i = 0; i < count; ++i) {
      char* function = memcpy(code + (size_t)i * kFunctionBytes, kCode, sizeof kCode);
      map != NULL ? (void)fprintf(map, "%lx %x generated_%d\n", (unsigned long)function, kFunctionBytes, i)
                  : ((void (*)(void))function)();
      if (map == NULL && i % 200 == 0) usleep(5000);
    }
    if (map != NULL) fclose(map);
  }
  generated = code;
}

// Lists other code where the first generated function was.
static void replace_first(void) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "a");
  fprintf(map, "%lx %x replacement\n", (unsigned long)generated, kFunctionBytes);
  fclose(map);
}

KEPT static void planted_recursion(int depth) {
  depth > 0 ? planted_recursion(depth - 1) : planted_outer();
  getpid();
}

static void* run_steps(void* arguments) {
  for (char** words = arguments; *++words != NULL;) {
    const char* step = *words;
    if (strcmp(step, "mark") == 0) planted_outer();
    if (strcmp(step, "map") == 0) map_many(atoi(*++words));
    if (strcmp(step, "crowd") == 0) crowd(atoi(words[1]), atoi(words[2])), words += 2;
    if (strcmp(step, "disperse") == 0) disperse();
    if (strcmp(step, "generate") == 0) generate(atoi(*++words), 1);
    if (strcmp(step, "generate-unlisted") == 0) generate(atoi(*++words), 0);
    if (strcmp(step, "replace-first") == 0) replace_first();
    if (strcmp(step, "deep") == 0) planted_recursion(atoi(*++words));
    if (strcmp(step, "shell") == 0 && system(*++words) != 0) exit(1);
    if (strcmp(step, "leave-main") == 0) {
      pthread_t thread;
      pthread_create(&thread, NULL, run_steps, words);
      pthread_exit(NULL);
    }
  }
  exit(0);
}

int main(int count, char** words) {
  (void)count;
  alarm(300);
  run_steps(words);
}
