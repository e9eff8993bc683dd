/* Awkward programs, chosen by the first argument. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wavescale_probe.h>

static int rank;
static int ranks;

static void pass_around(MPI_Comm comm) {
  int token = rank;
  MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0, comm,
                       MPI_STATUS_IGNORE);
}

/* Rank r makes 5 * (r + 1) steps, and only the last rank has the region "rare". */
static void ragged(void) {
  for (int step = 0; step < 5 * (rank + 1); ++step) {
    wavescale_count("cells", 100 * rank + step);
    if (rank == ranks - 1) {
      wavescale_begin("rare");
      usleep(1000);
      wavescale_end();
    }
    wavescale_step();
  }
}

/* Rank 1 cannot end its first step until rank 0 has ended its last. */
static void out_of_step(void) {
  if (rank == 1) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (int step = 0; step < 5; ++step) {
    wavescale_count("cells", 100 * rank + step);
    wavescale_step();
  }
  if (rank == 0) {
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
}

/* It has no collective at all. */
static void ring(int steps) {
  for (int step = 0; step < steps; ++step) {
    pass_around(MPI_COMM_WORLD);
    wavescale_count("cells", 100 * rank + step);
    wavescale_step();
  }
}

static void killed(void) {
  ring(25);
  MPI_Barrier(MPI_COMM_WORLD);
  raise(SIGKILL);
}

static void full_disk(void) {
  ring(10);
  if (rank == 0) {
    const struct rlimit no_room = {1, 1};
    setrlimit(RLIMIT_FSIZE, &no_room);
  }
  ring(25);
}

/* It pauses for as long as the file "begun" is there. */
static void held(void) {
  ring(10);
  fclose(fopen("begun", "w"));
  while (access("begun", F_OK) == 0) {
    usleep(10000);
  }
  ring(10);
}

static void long_run(void) {
  for (int step = 0; step < 100000; ++step) {
    wavescale_count("cells", rank + 1);
    wavescale_step();
  }
}

/* Level 7 ends a step, and the odd ones are not recorded. */
static void controlled(void) {
  for (int step = 0; step < 6; ++step) {
    MPI_Pcontrol(step % 2 == 0 ? 1 : 0);
    wavescale_count("cells", step + 1);
    MPI_Pcontrol(7);
  }
}

static void* helper(void* comm) {
  for (int turn = 0; turn < 200; ++turn) {
    pass_around(*(MPI_Comm*)comm);
    wavescale_begin("helping");
    wavescale_count("turns", 1);
    usleep(100);
    wavescale_end();
  }
  return NULL;
}

static void threads(void) {
  MPI_Comm own = MPI_COMM_NULL;
  pthread_t second = 0;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  pthread_create(&second, NULL, helper, &own);
  for (int turn = 0; turn < 200; ++turn) {
    MPI_Barrier(MPI_COMM_WORLD);
    wavescale_count("turns", 1);
  }
  pthread_join(second, NULL);
}

static void finalize(void) {
  MPI_Finalize();
}

int main(int argc, char** argv) {
  const char* name = argv[1];
  int provided = 0;
  wavescale_step();
  MPI_Init_thread(&argc, &argv, strcmp(name, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  atexit(finalize);
  const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {
      {"ragged", ragged},     {"out_of_step", out_of_step}, {"killed", killed},   {"full_disk", full_disk},
      {"long_run", long_run}, {"controlled", controlled},   {"threads", threads}, {"held", held}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; ++index) {
    if (strcmp(name, cases[index].name) == 0) {
      cases[index].run();
    }
  }
  if (chdir("/") == 0 && rank == 0) {
    printf("%s is done\n", name);
  }
  return argc > 2 ? atoi(argv[2]) : 0;
}
