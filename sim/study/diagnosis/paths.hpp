// The longest chain of computing and communication that ends at a rank's present moment. A rank that has
// waited takes over the path of the one it waited for, so paths share their past, and the last rank's is the
// critical path.
#pragma once

#include <cstdint>
#include <span>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <wavescale/base/pool.hpp>

namespace wavescale::diagnosis {

struct Link;
using Path = boost::intrusive_ptr<Link>;

/// The last piece of a path.
struct Link {
  static constexpr std::uint32_t no_place = UINT32_MAX;

  static void* operator new(std::size_t bytes) { return pool_allocate(bytes); }
  static void operator delete(void* link) { pool_free(link, sizeof(Link)); }

  Path before;
  double ended_s = 0;
  double seconds = 0;
  int rank = 0;
  std::uint32_t region = 0;
  /// In the program, for computing that has not been merged with other.
  std::uint32_t place = no_place;
  /// It is on the timeline, and is never merged.
  bool is_shown = false;

  std::uint32_t references = 0;
  std::uint32_t shortened_in = 0;
};

inline void intrusive_ptr_add_ref(Link* link) {
  ++link->references;
}
/// Without recursion, since a path may have millions of links.
void intrusive_ptr_release(Link* link);

/// Merges the links of one rank and region in the paths' distant past, which keeps all their sums. `round`
/// differs from call to call. Returns how many links are left.
std::size_t shorten(std::span<const Path> paths, std::uint32_t round);

}  // namespace wavescale::diagnosis
