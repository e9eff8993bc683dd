/* Reads the clock for three seconds, and prints the share of them in which it was interrupted. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double began = seconds();
  double last = began;
  double lost = 0;
  while (last - began < 3) {
    const double now = seconds();
    lost += now - last > 1e-6 ? now - last : 0;
    last = now;
  }
  printf("%g\n", lost / (last - began));
  return MPI_Finalize();
}
