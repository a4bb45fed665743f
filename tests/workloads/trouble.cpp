// trouble WHAT [ARGUMENT]...: does one thing that can stall a server, until it is killed. Its task is named
// after the variable NAME. The guest's scenarios of incidents are made of these.
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using Words = std::vector<std::string>;
constexpr size_t kPage = 4096, kMebibyte = 1 << 20;

size_t number(const std::string& word) { return std::stoul(word); }
void sleep_ms(size_t ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

void require(bool holds, const char* what) {
  if (holds) return;
  perror(what);
  _exit(1);
}

void spin_ms(size_t ms) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(ms);
  while (std::chrono::steady_clock::now() < end) {
    for (int i = 0; i < 20000; ++i) asm volatile("");
  }
}

void start_thread(const char* name, const std::function<void()>& step) {
  std::thread([=] {
    prctl(PR_SET_NAME, name);
    for (;;) step();
  }).detach();
}

int open_file(const std::string& path, int flags) {
  const int file = open(path.c_str(), flags, 0644);
  require(file >= 0, path.c_str());
  return file;
}

char* map_memory(size_t bytes, int advice = MADV_NOHUGEPAGE, int file = -1) {
  void* memory = mmap(nullptr, bytes, file < 0 ? PROT_READ | PROT_WRITE : PROT_READ,
                      file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
  require(memory != MAP_FAILED, "mmap");
  madvise(memory, bytes, advice);
  return static_cast<char*>(memory);
}

void touch(char* memory, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kPage) memory[at] = 1;
}

// work BUSY_MS REST_MS [real-time]
void work(const Words& words) {
  const sched_param priority{50};
  if (words.size() > 2) require(sched_setscheduler(0, SCHED_FIFO, &priority) == 0, "sched_setscheduler");
  for (;; sleep_ms(number(words[1]))) spin_ms(number(words[0]));
}

// start processes|threads REST_MS
void start(const Words& words) {
  for (;; sleep_ms(number(words[1]))) {
    if (words[0] == "threads") {
      std::thread([] {}).join();
    } else if (fork() == 0) {
      _exit(0);
    } else {
      wait(nullptr);
    }
  }
}

// grow MIB REST_MS: touches one mebibyte after another, and keeps them.
void grow(const Words& words) {
  for (size_t left = number(words[0]); left > 0; --left, sleep_ms(number(words[1])))
    touch(map_memory(kMebibyte), kMebibyte);
}

// open COUNT REST_MS: opens pipes, ten descriptors at a time, and keeps them.
void hold_descriptors(const Words& words) {
  const rlimit limit{number(words[0]) + 100, number(words[0]) + 100};
  require(setrlimit(RLIMIT_NOFILE, &limit) == 0, "setrlimit");
  for (size_t left = number(words[0]); left > 1; left -= 2) {
    std::array<int, 2> ends{};
    require(pipe(ends.data()) == 0, "pipe");
    if (left % 10 == 0) sleep_ms(number(words[1]));
  }
}

// look FOLDER REST_MS: looks for ten names after another ten. The kernel caches that they do not exist.
void look_up_names(const Words& words) {
  for (size_t name = 0; access((words[0] + "/" + std::to_string(name)).c_str(), F_OK) != 0; ++name) {
    if (name % 10 == 0) sleep_ms(number(words[1]));
  }
}

// huge MIB: frees every other 64 KiB of that much shared memory. Once /tmp/go exists, it reserves huge pages,
// as a database does.
void huge(const Words& words) {
  const size_t bytes = number(words[0]) * kMebibyte;
  const int file = memfd_create("small", 0);
  require(ftruncate(file, static_cast<off_t>(bytes)) == 0, "ftruncate");
  volatile char* small = map_memory(bytes, MADV_NOHUGEPAGE, file);
  for (size_t at = 0; at < bytes; at += kPage) {
    [[maybe_unused]] const char byte = small[at];
  }
  constexpr int kPunch = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
  for (size_t at = 0; at < bytes; at += 32 * kPage)
    require(fallocate(file, kPunch, static_cast<off_t>(at), 16 * kPage) == 0, "fallocate");
  // To move a page, the kernel visits each mapping of it. Thousands of mappings make compaction last for
  // seconds, even if the kernel gives up halfway.
  for (int mapping = 0; mapping < 4000; ++mapping) map_memory(bytes, MADV_NOHUGEPAGE, file);
  close(open_file("/tmp/fragmented", O_CREAT | O_WRONLY));
  while (access("/tmp/go", F_OK) != 0) sleep_ms(50);
  const int pool = open_file("/proc/sys/vm/nr_hugepages", O_WRONLY);
  for (size_t pages = 1; pages <= bytes / 5 / kMebibyte; ++pages, sleep_ms(1)) {
    const std::string text = std::to_string(pages);
    if (pwrite(pool, text.data(), text.size(), 0) < 0) return;
  }
}

// cache FILE: reads a device into the page cache again and again, without copying it out.
void fill_cache(const Words& words) {
  constexpr size_t kStep = 128 << 10;
  const int file = open_file(words[0], O_RDONLY);
  for (const off_t size = lseek(file, 0, SEEK_END);;) {
    for (off_t at = 0; at < size; at += kStep) readahead(file, at, kStep);
  }
}

// roam MIB [FILE]: uses pages of memory, or of a mapped file, at random.
void roam(const Words& words) {
  const size_t bytes = number(words[0]) * kMebibyte;
  volatile char* memory =
      words.size() > 1 ? map_memory(bytes, MADV_RANDOM, open_file(words[1], O_RDONLY)) : map_memory(bytes);
  for (std::minstd_rand random(static_cast<unsigned>(getpid()));;) {
    const size_t at = random() % (bytes / kPage) * kPage;
    if (words.size() == 1) memory[at] = 1;
    [[maybe_unused]] const char byte = memory[at];
  }
}

// io read|direct-read|write|direct-write|sync FILE KIB REST_MS: goes through the first GiB of a device, or
// appends to a file.
void io(const Words& words) {
  const bool reads = words[0].ends_with("read");
  const int file = open_file(
      words[1], (reads ? O_RDONLY : O_WRONLY | O_CREAT) | (words[0].starts_with("direct") ? O_DIRECT : 0));
  const size_t bytes = number(words[2]) << 10;
  char* buffer = map_memory(bytes);
  for (;; sleep_ms(number(words[3]))) {
    if ((reads ? read(file, buffer, bytes) : write(file, buffer, bytes)) <= 0) lseek(file, 0, SEEK_SET);
    if (words[0] == "sync") fsync(file);
  }
}

// mutex THREADS HOLD_MS REST_MS
void share_mutex(const Words& words) {
  static std::mutex mutex;
  for (size_t left = number(words[0]); left > 0; --left) {
    start_thread("worker", [words] {
      std::unique_lock lock(mutex);
      sleep_ms(number(words[1]));
      lock.unlock();
      sleep_ms(number(words[2]));
    });
  }
}

// deadlock: two threads take two mutexes in opposite order.
void deadlock(const Words& /*words*/) {
  static std::mutex first, second;
  const auto take = [](std::mutex& one, std::mutex& other) {
    const std::scoped_lock outer(one);
    sleep_ms(300);
    const std::scoped_lock inner(other);
  };
  start_thread("left", [take] { take(first, second); });
  start_thread("right", [take] { take(second, first); });
}

// pool THREADS: they wait on a condition variable, and get a little work now and then.
void pool(const Words& words) {
  static std::mutex mutex;
  static std::condition_variable wakeup;
  for (size_t left = number(words[0]); left > 0; --left) {
    start_thread("pool", [] {
      std::unique_lock lock(mutex);
      wakeup.wait(lock);
      lock.unlock();
      spin_ms(5);
    });
  }
  for (;; sleep_ms(300)) wakeup.notify_one();
}

// map MIB: one thread fills that much memory in one call, which holds mmap_lock, and another maps single
// pages.
void map_slowly(const Words& words) {
  // Starting a thread needs the lock too, so the victim goes first.
  start_thread("mapper", [] {
    munmap(map_memory(kPage), kPage);
    sleep_ms(2);
  });
  start_thread("loader", [bytes = number(words[0]) * kMebibyte] {
    char* memory = map_memory(bytes);
    madvise(memory, bytes, MADV_POPULATE_WRITE);
    munmap(memory, bytes);
    sleep_ms(20);
  });
}

// flock FILE HOLD_MS REST_MS
void lock_file(const Words& words) {
  for (const int file = open_file(words[0], O_CREAT | O_RDWR);; sleep_ms(number(words[2]))) {
    flock(file, LOCK_EX);
    sleep_ms(number(words[1]));
    flock(file, LOCK_UN);
  }
}

int loopback_socket(int type, const std::string& port, decltype(connect) attach) {
  const int descriptor = socket(AF_INET, type, 0), on = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const sockaddr_in address{
      AF_INET, htons(static_cast<uint16_t>(number(port))), {htonl(INADDR_LOOPBACK)}, {}};
  attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  return descriptor;
}

// serve PORT REST_MS: accepts connections with a backlog of 4, while a thread makes 40 a second.
void serve(const Words& words) {
  const int listener = loopback_socket(SOCK_STREAM, words[0], bind);
  require(listen(listener, 4) == 0, "listen");
  start_thread("client", [words] {
    const int connection = loopback_socket(SOCK_STREAM | SOCK_NONBLOCK, words[0], connect);
    sleep_ms(25);
    close(connection);
  });
  for (;; sleep_ms(number(words[1]))) close(accept(listener, nullptr, nullptr));
}

void drop_one_in_ten(int descriptor) {
  std::array<sock_filter, 4> code{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(SKF_AD_OFF + SKF_AD_RANDOM)),
       BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UINT32_MAX / 10, 1, 0), BPF_STMT(BPF_RET | BPF_K, 0),
       BPF_STMT(BPF_RET | BPF_K, UINT32_MAX)}};
  const sock_fprog program{code.size(), code.data()};
  require(setsockopt(descriptor, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) == 0, "setsockopt");
}

// send tcp|udp PORT READER_REST_MS [lossy]
void send_data(const Words& words) {
  const int type = words[0] == "tcp" ? SOCK_STREAM : SOCK_DGRAM;
  int reader = loopback_socket(type, words[1], bind);
  if (type == SOCK_STREAM) require(listen(reader, 4) == 0, "listen");
  const int sender = loopback_socket(type, words[1], connect);
  if (type == SOCK_STREAM) reader = accept(reader, nullptr, nullptr);
  if (words.size() > 3) drop_one_in_ten(reader);
  start_thread("sender", [sender, type] {
    static std::array<char, 16384> data;
    require(write(sender, data.data(), type == SOCK_STREAM ? data.size() : 1000) > 0, "write");
    sleep_ms(4);
  });
  for (char* buffer = map_memory(kMebibyte); read(reader, buffer, kMebibyte) > 0;) sleep_ms(number(words[2]));
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)(const Words&)> actions{{"work", work},
                                                              {"start", start},
                                                              {"grow", grow},
                                                              {"huge", huge},
                                                              {"cache", fill_cache},
                                                              {"roam", roam},
                                                              {"io", io},
                                                              {"mutex", share_mutex},
                                                              {"deadlock", deadlock},
                                                              {"pool", pool},
                                                              {"map", map_slowly},
                                                              {"flock", lock_file},
                                                              {"serve", serve},
                                                              {"send", send_data},
                                                              {"open", hold_descriptors},
                                                              {"look", look_up_names}};
  const auto action = count > 1 ? actions.find(arguments[1]) : actions.end();
  if (action == actions.end()) return 2;
  if (const char* name = getenv("NAME")) prctl(PR_SET_NAME, name);
  action->second({arguments + 2, arguments + count});
  for (;;) pause();
}
