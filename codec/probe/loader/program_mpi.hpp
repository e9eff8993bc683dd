// The MPI that the program has loaded by itself.
#pragma once

namespace wavescale::probe {

/// A handle, or null if there is none yet.
void* find_loaded_mpi();

/// "openmpi" or "mpich", by the binary interface that it has. Null for any other.
const char* family_of(void* mpi);

const char* file_of(void* mpi);

/// Whether MPI_Init has been called.
bool was_started(void* mpi);

}  // namespace wavescale::probe
