#pragma once

#include <vector>

#include <simgrid/forward.h>

namespace wavescale {

/// The engine's hosts in the natural order of their names, so that n2 comes before n10.
std::vector<simgrid::s4u::Host*> loaded_hosts();

}  // namespace wavescale
