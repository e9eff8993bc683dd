/* Main loops of 24 turns in several shapes, chosen by the first argument. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

enum { turns = 24 };

static int rank;
static int ranks;
static int value;

static void sum(void) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

static void shift(int by) {
  MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + ranks + by) % ranks, 0, (rank + ranks - by) % ranks, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sweep(int from, int to) {
  for (int plane = 0; plane < 10; ++plane) {
    if (from >= 0 && from < ranks) {
      MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (to >= 0 && to < ranks) {
      MPI_Send(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
    }
  }
}

/* As NAS LU: no collective, and the ranks at the ends make fewer calls. */
static void pipeline(void) {
  for (int turn = 0; turn < turns; ++turn) {
    sweep(rank - 1, rank + 1);
    sweep(rank + 1, rank - 1);
  }
}

/* Its solver takes another number of sums in each turn. */
static void solver(void) {
  for (int turn = 0; turn < turns; ++turn) {
    shift(1);
    for (int iteration = 0; iteration < 3 + turn % 4; ++iteration) {
      shift(-1);
      sum();
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

/* As an AMR code: every sixth turn has a regrid that makes more calls, and takes longer, than all the rest.
 */
static void regrids(void) {
  for (int turn = 0; turn < turns; ++turn) {
    shift(1);
    shift(-1);
    for (int level = 0; turn % 6 == 5 && level < 40; ++level) {
      usleep(200);
      sum();
    }
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int parameter = 0; parameter < 5; ++parameter) {
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
  if (strcmp(argv[1], "pipeline") == 0) {
    pipeline();
  } else if (strcmp(argv[1], "solver") == 0) {
    solver();
  } else {
    regrids();
  }
  sum();
  return MPI_Finalize();
}
