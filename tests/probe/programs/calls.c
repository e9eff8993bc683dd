/* Prints the nanoseconds that each of a few calls takes on one rank, where MPI has nothing to wait for. They
 * are made 16 frames deep, along four paths. Each figure is that of the quickest round. */
#include <mpi.h>
#include <stdio.h>

enum { rounds = 30, turns = 5000, paths = 4, depth = 16 };

static int sendrecv(void) {
  MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  return 1;
}

static int isend_and_wait(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return 2;
}

static int allreduce(void) {
  double sum = 1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 1;
}

__attribute__((noinline)) static double quickest_round(int (*volatile calls)(void), int frames_to_go) {
  volatile double quickest = 1;
  if (frames_to_go > 0) {
    quickest = quickest_round(calls, frames_to_go - 1);
    return quickest;
  }
  for (int round = 0; round < rounds; ++round) {
    const double began = MPI_Wtime();
    int made = 0;
    for (int turn = 0; turn < turns; turn += paths) {
      made += calls() + calls() + calls() + calls();
    }
    const double each = (MPI_Wtime() - began) / made;
    quickest = each < quickest ? each : quickest;
  }
  return quickest;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  printf("%f\n", 1e9 * quickest_round(sendrecv, depth));
  printf("%f\n", 1e9 * quickest_round(isend_and_wait, depth));
  printf("%f\n", 1e9 * quickest_round(allreduce, depth));
  MPI_Finalize();
  return 0;
}
