#pragma once

#include <wavescale/workloads/workload.hpp>

namespace wavescale {

/// The workload that docs/architecture.md adds, compiled from that page.
std::unique_ptr<Workload> make_ring(const Options& options, const Scale& scale);

}  // namespace wavescale
