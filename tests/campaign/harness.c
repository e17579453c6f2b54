// Runs compiled functions, each run in a process of its own, so that a crash costs only that run.
//
// A line of input:  function, most calls, the places of %A %B %M, the size of a '?', %n %m %x %y
// A line of output: the calls | how it ended, and the results | the cells that changed
// `inputs.py` fills memory and answers calls in the same way.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 1024, SIDE = 8, MICROSECONDS = 20000, ROOM = 1 << 24 };
static int32_t *cells;
static long calls, most_calls;

static int32_t initial(long at) { return at % 3 ? at * 7919 % 1009 - 300 : at % 7; }

// The last call that is allowed does not return.
static void called(void) {
  if (++calls == most_calls) {
    dprintf(1, "|stopped|");
    _exit(0);
  }
}

void stop(void) { dprintf(1, "stop "), called(); }
void use(long x) { dprintf(1, "use,%ld ", x), called(); }
long get(long x) { return dprintf(1, "get,%ld ", x), called(), ((x & 7) + 3 * calls) % 8; }

void touch(int32_t *base, int32_t *row, long offset, long size, long stride) {
  long sum = 0;
  for (long k = 0; k < size; k++) sum += (k + 1) * row[k];
  dprintf(1, "touch,%ld,%ld ", (long)(row - cells), sum);
  called();
  for (long k = 0; k < size; k++) row[k] = calls + k;
}

static void run(void (*function)(void **), long *place, long size, long *numbers) {
  int32_t *a = cells + place[0], *b = cells + place[1], *m = cells + place[2];
  long zero = 0, one = 1, side = SIDE;
  struct { long first; int32_t second; } results;
  // MLIR passes a memref as two pointers, an offset, its sizes and its strides.
  void *arguments[] = {&a, &a, &zero, &size, &one, &b, &b, &zero, &size, &one,
                       &m, &m, &zero, &side, &side, &side, &one,
                       numbers, numbers + 1, numbers + 2, numbers + 3, &results};
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MICROSECONDS}, NULL);
  function(arguments);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  printf("|returned %ld %d|", results.first, results.second);
  for (long at = 0; at < CELLS; at++)
    if (cells[at] != initial(at)) printf("%ld,%d ", at, cells[at]);
  fflush(stdout);
  _exit(0);
}

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  // Nothing is mapped near the cells, so a stray access that misses them is a crash.
  char *room = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cells = (int32_t *)(room + ROOM);
  mprotect(cells, CELLS * sizeof *cells, PROT_READ | PROT_WRITE);
  for (long at = 0; at < CELLS; at++) cells[at] = initial(at);
  char name[64];
  long p[3], size, n[4];
  while (scanf("%63s %ld %ld %ld %ld %ld %ld %ld %ld %ld", name, &most_calls, p, p + 1, p + 2,
               &size, n, n + 1, n + 2, n + 3) == 10) {
    void *function = dlsym(RTLD_DEFAULT, name);
    pid_t child = function ? fork() : -1;
    if (child < 0) return 1;
    if (child == 0) run(function, p, size, n);
    int status;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status)) dprintf(1, WTERMSIG(status) == SIGPROF ? "|hung|" : "|crashed|");
    dprintf(1, "\n");
  }
  return 0;
}
