/* A program that knows nothing of the probe. Rank r sleeps (r + 1) * (1 + step % 3) ms in each step, and rank
 * 0 prints how long each sleep really took. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { steps = 12, most_ranks = 8 };

static double work(int rank, int step) {
  const double began = MPI_Wtime();
  usleep(1000 * (rank + 1) * (1 + step % 3));
  return MPI_Wtime() - began;
}

static int iterate(int rank, int step, double* slept) {
  int sum = rank + 1;
  MPI_Barrier(MPI_COMM_WORLD);
  *slept = work(rank, step);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  int total = 0;
  double slept[steps];
  double all[most_ranks * steps];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int step = 0; step < steps; ++step) {
    total += iterate(rank, step, &slept[step]);
  }
  MPI_Gather(slept, steps, MPI_DOUBLE, all, steps, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("%d\n", total);
    for (int cell = 0; cell < ranks * steps; ++cell) {
      printf("%.9f\n", all[cell]);
    }
  }
  MPI_Finalize();
  return 0;
}
