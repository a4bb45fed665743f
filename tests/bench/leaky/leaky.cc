// Leaks in several ways for about two seconds. Each function that leaks has "leak_" in its name.
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <string>
#include <vector>

void* volatile last;

[[gnu::noipa]] void leak_array() { last = new int[500]; }
[[gnu::noipa]] void leak_text() { last = new std::string(300, 'x'); }
[[gnu::noipa]] void leak_mapping() { last = mmap(nullptr, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
[[gnu::noipa]] void leak_entries(std::map<int, long>& entries, int round) {
  for (int i = 0; i < 5; ++i) entries[5 * round + i] = i;
}
[[gnu::noipa]] void leak_history(std::vector<double>& history) { history.resize(history.size() + 1000); last = history.data(); }
[[gnu::noipa]] void work() { last = std::vector<std::string>(10, std::string(100, 'y')).data(); }

int main() {
  auto* entries = new std::map<int, long>;
  auto* history = new std::vector<double>;
  for (int round = 0; round < 200; ++round, usleep(10'000)) {
    leak_array();
    leak_text();
    leak_mapping();
    leak_entries(*entries, round);
    leak_history(*history);
    work();
  }
}
