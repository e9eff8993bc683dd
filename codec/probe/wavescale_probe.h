/* What a program can tell the probe. All of it is optional:
 *
 *     for (int step = 0; step < steps; ++step) {
 *       wavescale_begin("solve");
 *       solve();
 *       wavescale_end();
 *       wavescale_count("cells", cells);
 *       wavescale_step();
 *     }
 *
 * Link libwavescale-marks, in which these do nothing; `wavescale record` puts the probe in its place. They do
 * nothing before MPI_Init and after MPI_Finalize either. Any thread may call them. */
#ifndef WAVESCALE_PROBE_H
#define WAVESCALE_PROBE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Ends a step of this rank. Ranks need not make equally many. */
void wavescale_step(void); /* NOLINT(modernize-redundant-void-arg): this header is C. */

/* Until its end, the thread's work belongs to this region, apart from regions within it and time in MPI. */
void wavescale_begin(const char* region);
void wavescale_end(void); /* NOLINT(modernize-redundant-void-arg) */

/* Adds to this rank's counter in the present step. */
void wavescale_count(const char* counter, double amount);

#ifdef __cplusplus
}
#endif

#endif
