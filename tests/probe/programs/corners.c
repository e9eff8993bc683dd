/* Legal uses of MPI that are easy to record wrongly, on 2 ranks, chosen by the first argument. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { long_count = 100000 };

static int rank;
static int numbers[2][long_count];

static int sum_at_the_end(MPI_Comm comm, int key, void* attribute, void* state) {
  (void)comm, (void)key, (void)attribute, (void)state;
  int sum = rank + 1;
  usleep(rank * 20000);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("sum %d\n", sum);
  return MPI_SUCCESS;
}

/* Libraries clean up in this way, inside MPI_Finalize. */
static void callback(void) {
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_at_the_end, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

/* Rank 0 frees a communicator before the next is made, and rank 1 after. */
static void freed_apart(void) {
  MPI_Comm first = MPI_COMM_NULL;
  MPI_Comm second = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &first);
  if (rank == 0) {
    MPI_Comm_free(&first);
  }
  MPI_Comm_dup(MPI_COMM_WORLD, &second);
  if (rank == 1) {
    MPI_Comm_free(&first);
  }
  MPI_Sendrecv_replace(numbers[0], long_count, MPI_INT, 1 - rank, 0, 1 - rank, 0, second, MPI_STATUS_IGNORE);
}

/* One receive is cancelled and freed, and one is only freed, so it takes the first message. */
static void freed_receives(void) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) {
    MPI_Irecv(numbers[0], long_count, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Irecv(numbers[0], long_count, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    MPI_Recv(numbers[1], long_count, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(numbers[0], long_count, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Send(numbers[0], long_count, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
}

static void* send_long(void* unused) {
  for (int turn = 0; turn < 20; ++turn) {
    MPI_Send(numbers[0], long_count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
  }
  return unused;
}

/* In any one order of its calls, both ranks would wait in a send or both in a receive. */
static void threads(void) {
  pthread_t sender = 0;
  pthread_create(&sender, NULL, send_long, NULL);
  for (int turn = 0; turn < 20; ++turn) {
    MPI_Recv(numbers[1], long_count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  pthread_join(sender, NULL);
}

/* Rank 0 waits 0.1 s in each of two calls of MPI 4. */
static void newer_calls(void) {
#if MPI_VERSION >= 4
  MPI_Request request = MPI_REQUEST_NULL;
  usleep(rank * 100000);
  MPI_Allreduce_c(MPI_IN_PLACE, numbers[0], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  usleep(rank * 100000);
  MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
#endif
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"callback", callback},
               {"freed_apart", freed_apart},
               {"freed_receives", freed_receives},
               {"threads", threads},
               {"newer_calls", newer_calls}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; ++index) {
    if (strcmp(argv[1], cases[index].name) == 0) {
      cases[index].run();
    }
  }
  return MPI_Finalize();
}
