// libwavescale-marks: what a program with marks calls while no probe is loaded.
#include <cstddef>

#include "wavescale_probe.h"

extern "C" {

void wavescale_step() {}
void wavescale_begin(const char* /*region*/) {}
void wavescale_end() {}
void wavescale_count(const char* /*counter*/, double /*amount*/) {}

// NOLINTBEGIN(readability-identifier-naming): Fortran's names.
void wavescale_step_() {}
void wavescale_begin_(const char* /*region*/, std::size_t /*length*/) {}
void wavescale_end_() {}
void wavescale_count_(const char* /*counter*/, const double* /*amount*/, std::size_t /*length*/) {}
// NOLINTEND(readability-identifier-naming)
}
