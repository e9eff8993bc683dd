/* The C interface to load archives. Link wavescale::codec.
 *
 *     const wavescale_region region = {"compute", values};
 *     const wavescale_settings settings = {.bound = WAVESCALE_NRMSE, .value = 1e-3};
 *     if (wavescale_compress("load.wsl", &region, 1, ranks, steps, &settings) != WAVESCALE_OK) {
 *       fprintf(stderr, "%s\n", wavescale_error());
 *     }
 *
 *     wavescale_archive* archive;
 *     if (wavescale_open("load.wsl", &archive) == WAVESCALE_OK) {
 *       wavescale_read(archive, 0, NULL, values, ranks * steps);
 *       wavescale_close(archive);
 *     }
 *
 * Matrices are ranks by steps, and the steps of one rank are contiguous. Threads may share an archive. */
#ifndef WAVESCALE_LOAD_H
#define WAVESCALE_LOAD_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same as the commands' exit statuses. */
typedef enum wavescale_status { WAVESCALE_OK, WAVESCALE_FAILED, WAVESCALE_BAD_INPUT } wavescale_status;

enum {
  WAVESCALE_LOSSLESS,
  WAVESCALE_NRMSE,
  WAVESCALE_MAX_ERROR,
  WAVESCALE_ABS_ERROR,
  WAVESCALE_REL_ERROR,
  WAVESCALE_PASSES
};

/* All zero is lossless with the defaults. */
typedef struct wavescale_settings {
  int bound;
  double value;       /* of the bound, or the number of passes */
  const char* scheme; /* "default" or "ezw" */
  const char* preset; /* "fast", "default" or "best" */
  int rows_per_process;
  int step_summary;
  unsigned threads; /* 0 for one on each core */
} wavescale_settings;

typedef struct wavescale_region {
  const char* name;
  const double* values;
} wavescale_region;

/* Exact, whatever the bound. */
typedef struct wavescale_figures {
  const char* name; /* lasts until the archive is closed */
  double total, load_balance, step_load_balance, time_lost, min, max;
  size_t max_rank, max_step, busiest_rank;
} wavescale_figures;

/* Half-open. At level K each value is the mean of a box of 2^K ranks by 2^K steps. */
typedef struct wavescale_window {
  size_t first_rank, end_rank, first_step, end_step;
  int level;
} wavescale_window;

typedef struct wavescale_archive wavescale_archive;

/* Why this thread's last failed call failed. */
const char* wavescale_error(void);

/* Replaces the file only once the archive is whole. */
wavescale_status wavescale_compress(const char* path, const wavescale_region* regions, size_t region_count,
                                    size_t ranks, size_t steps, const wavescale_settings* settings);

wavescale_status wavescale_open(const char* path, wavescale_archive** archive);
void wavescale_close(wavescale_archive* archive);

size_t wavescale_ranks(const wavescale_archive* archive);
size_t wavescale_steps(const wavescale_archive* archive);
size_t wavescale_regions(const wavescale_archive* archive);

wavescale_status wavescale_get_figures(const wavescale_archive* archive, size_t region,
                                       wavescale_figures* figures);

/* A null window is the whole region. Fails unless `capacity` values are enough. */
wavescale_status wavescale_read(const wavescale_archive* archive, size_t region,
                                const wavescale_window* window, double* values, size_t capacity);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
