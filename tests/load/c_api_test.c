#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <wavescale/load/wavescale_load.h>

enum { ranks = 40, steps = 30, cells = ranks * steps };

static void check(int passed, int line) {
  if (!passed) {
    fprintf(stderr, "line %d failed; the last error was: %s\n", line, wavescale_error());
    exit(EXIT_FAILURE);
  }
}
#define CHECK(condition) check(condition, __LINE__)

static int near(double value, double expected, double tolerance) {
  return value >= expected - tolerance && value <= expected + tolerance;
}

static double work[cells];
static double idle[cells];
static double decoded[cells];

static void write_archive(const char* path) {
  for (int rank = 0; rank < ranks; ++rank) {
    for (int step = 0; step < steps; ++step) {
      work[rank * steps + step] = rank + 1;
    }
  }
  const wavescale_region regions[] = {{"work", work}, {"idle", idle}};
  const wavescale_settings settings = {.bound = WAVESCALE_ABS_ERROR, .value = 0.01, .preset = "fast"};
  CHECK(wavescale_compress(path, regions, 2, ranks, steps, &settings) == WAVESCALE_OK);

  const wavescale_settings negative = {.bound = WAVESCALE_NRMSE, .value = -1};
  CHECK(wavescale_compress(path, regions, 2, ranks, steps, &negative) == WAVESCALE_BAD_INPUT);
  CHECK(strstr(wavescale_error(), "nrmse") != NULL);
  CHECK(wavescale_compress(path, NULL, 2, ranks, steps, &settings) == WAVESCALE_BAD_INPUT);
}

static void read_archive(const wavescale_archive* archive) {
  CHECK(wavescale_ranks(archive) == ranks && wavescale_steps(archive) == steps &&
        wavescale_regions(archive) == 2);

  wavescale_figures figures;
  CHECK(wavescale_get_figures(archive, 0, &figures) == WAVESCALE_OK);
  CHECK(strcmp(figures.name, "work") == 0 && figures.busiest_rank == ranks - 1 && figures.max == ranks);
  CHECK(near(figures.load_balance, 20.5 / 40, 1e-12) && near(figures.time_lost, 19.5 * steps, 1e-9));
  CHECK(wavescale_get_figures(archive, 2, &figures) == WAVESCALE_BAD_INPUT);

  CHECK(wavescale_read(archive, 0, NULL, decoded, cells) == WAVESCALE_OK);
  for (int cell = 0; cell < cells; ++cell) {
    CHECK(near(decoded[cell], work[cell], 0.01));
  }
  const wavescale_window window = {
      .first_rank = 10, .end_rank = 14, .first_step = 0, .end_step = 2, .level = 1};
  CHECK(wavescale_read(archive, 0, &window, decoded, 2) == WAVESCALE_OK);
  CHECK(near(decoded[0], 11.5, 0.01) && near(decoded[1], 13.5, 0.01));
  CHECK(wavescale_read(archive, 0, &window, decoded, 1) == WAVESCALE_BAD_INPUT);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  write_archive(argv[1]);
  wavescale_archive* archive = NULL;
  CHECK(wavescale_open(argv[1], &archive) == WAVESCALE_OK);
  read_archive(archive);
  wavescale_close(archive);

  CHECK(remove(argv[1]) == 0);
  CHECK(wavescale_open(argv[1], &archive) == WAVESCALE_BAD_INPUT && archive == NULL);
  return EXIT_SUCCESS;
}
