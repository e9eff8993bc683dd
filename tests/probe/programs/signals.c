/* Uses what a sampler might disturb: a profiling timer, SIGURG, and calls that a signal cuts short. */
#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum { rounds = 40 };

static volatile sig_atomic_t ticks;
static volatile sig_atomic_t urgent;

static void count(int signal) {
  ++*(signal == SIGPROF ? &ticks : &urgent);
}

__attribute__((noinline)) static void spin(int until_tick) {
  while (ticks < until_tick) {
  }
}

int main(int argc, char** argv) {
  const struct itimerval once = {.it_value = {.tv_usec = 5000}};
  const struct timespec moment = {.tv_nsec = 500000};
  int cut_short = 0;
  signal(SIGPROF, count);
  MPI_Init(&argc, &argv);
  for (int round = 1; round <= rounds; ++round) {
    setitimer(ITIMER_PROF, &once, NULL);
    spin(round);
    cut_short += (nanosleep(&moment, NULL) != 0) + (poll(NULL, 0, 1) != 0);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  signal(SIGURG, count);
  poll(NULL, 0, 300); /* for the probe to see that */
  raise(SIGURG);
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) {
  }
  printf("%d sleeps cut short, %d of %d ticks, %d of 1 urgent signal\n", cut_short, ticks, rounds, urgent);
  return MPI_Finalize();
}
