// Brings the ranks' samples to rank 0, which names them while the program's files are still those that ran.
#pragma once

#include <wavescale/comm/comm.hpp>
#include <wavescale/probe/catalogue.hpp>
#include <wavescale/probe/samples.hpp>
#include <wavescale/probe/sampling/sampler.hpp>

namespace wavescale::probe {

/// All ranks call it, with null if they have no sampler, and rank 0 gets the result.
Task<Samples> gather_samples(Comm& comm, Sampler* sampler, const Effort& effort, Catalogue& catalogue);

}  // namespace wavescale::probe
