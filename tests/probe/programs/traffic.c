/* On 4 ranks, every kind of call that a trace holds. With an argument it also makes calls that SimGrid lacks.
 */
#include <mpi.h>
#include <stddef.h>

enum { ranks = 4 };

/* Under the sanitizers, smpirun's ranks are threads of one copy of the program. */
static _Thread_local int rank;
static _Thread_local int next;
static _Thread_local int previous;
static double out[64];
static double in[8][64];

static void wildcards(void) {
  if (rank == 0) {
    MPI_Request requests[ranks] = {MPI_REQUEST_NULL};
    for (int peer = 1; peer < ranks; ++peer) {
      MPI_Irecv(in[peer], 64, MPI_DOUBLE, MPI_ANY_SOURCE, 10 + peer, MPI_COMM_WORLD, &requests[peer]);
    }
    for (int turn = 0; turn < ranks; ++turn) {
      int index = 0;
      MPI_Waitany(ranks, requests, &index, MPI_STATUS_IGNORE);
    }
    MPI_Recv(in[0], 64, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in[0], 64, MPI_DOUBLE, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(out, rank, MPI_DOUBLE, 0, 10 + rank, MPI_COMM_WORLD);
  }
  if (rank == 2) {
    MPI_Ssend(out, 5, MPI_DOUBLE, 0, 77, MPI_COMM_WORLD);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

/* Sends that are over at once share a handle. */
static void requests_alike(void) {
  MPI_Request requests[4] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Isend(out, 1, MPI_DOUBLE, MPI_PROC_NULL, 20, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(out, 1, MPI_DOUBLE, next, 21, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(out, 1, MPI_DOUBLE, next, 22, MPI_COMM_WORLD, &requests[2]);
  MPI_Probe(previous, 21, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(in[0], 1, MPI_DOUBLE, previous, 21, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(in[0], 1, MPI_DOUBLE, previous, 22, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(in[0], 1, MPI_DOUBLE, MPI_PROC_NULL, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void) {
  MPI_Datatype column = MPI_DATATYPE_NULL;
  MPI_Request requests[2];
  MPI_Type_vector(3, 1, 4, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Recv_init(in[0], 2, column, previous, 30, MPI_COMM_WORLD, &requests[0]);
  MPI_Send_init(out, 2, column, next, 30, MPI_COMM_WORLD, &requests[1]);
  for (int turn = 0; turn < 3; ++turn) {
    MPI_Startall(2, requests);
    for (int done = 0; done == 0;) {
      MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    }
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  MPI_Type_free(&column);
}

static void collectives(void) {
  const int counts[ranks] = {1, 2, 3, 4};
  const int own[ranks] = {rank + 1, rank + 1, rank + 1, rank + 1};
  const int offsets[ranks] = {0, 8, 16, 24};
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Bcast(out, 6, MPI_DOUBLE, 1, half);
  MPI_Iallreduce(MPI_IN_PLACE, in[0], 7, MPI_DOUBLE, MPI_SUM, half, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&half);

  MPI_Gather(rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? 0 : 2, MPI_DOUBLE, in[0], rank == 1 ? 2 : 0,
             MPI_DOUBLE, 1, MPI_COMM_WORLD);
  MPI_Scatter(out, 3, MPI_DOUBLE, in[0], 3, MPI_DOUBLE, 2, MPI_COMM_WORLD);
  MPI_Gatherv(out, rank + 1, MPI_DOUBLE, in[0], rank == 0 ? counts : NULL, offsets, MPI_DOUBLE, 0,
              MPI_COMM_WORLD);
  MPI_Scatterv(out, counts, offsets, MPI_DOUBLE, in[0], rank + 1, MPI_DOUBLE, 3, MPI_COMM_WORLD);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in[0], 4, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Allgatherv(out, rank + 1, MPI_DOUBLE, in[0], counts, offsets, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Alltoall(out, 5, MPI_DOUBLE, in[0], 5, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Alltoallv(out, counts, offsets, MPI_DOUBLE, in[0], own, offsets, MPI_DOUBLE, MPI_COMM_WORLD);
  MPI_Reduce(out, in[0], 8, MPI_DOUBLE, MPI_SUM, 3, MPI_COMM_WORLD);
  MPI_Reduce_scatter(out, in[0], counts, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Scan(out, in[0], 9, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void beyond_simgrid(void) {
  const int length = ranks;
  const int periodic = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &length, &periodic, 0, &line);
  MPI_Neighbor_alltoall(out, 2, MPI_DOUBLE, in[0], 2, MPI_DOUBLE, line);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Isend(out, 3, MPI_DOUBLE, next, 40, line, &request);
  MPI_Request_free(&request);
  MPI_Mprobe(MPI_ANY_SOURCE, 40, line, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in[0], 3, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);

  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 50, &between);
  MPI_Sendrecv(out, 1, MPI_DOUBLE, rank / 2, 51, in[0], 1, MPI_DOUBLE, MPI_ANY_SOURCE, 51, between,
               MPI_STATUS_IGNORE);
  MPI_Allreduce(out, in[0], 1, MPI_DOUBLE, MPI_SUM, between);
  MPI_Allreduce(out, in[0], 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);

  MPI_Win window = MPI_WIN_NULL;
  double* exposed = NULL;
  MPI_Win_allocate(sizeof(double), sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&exposed, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  wildcards();
  requests_alike();
  persistent();
  collectives();
  if (argc > 1) {
    beyond_simgrid();
  }
  MPI_Finalize();
  return 0;
}
