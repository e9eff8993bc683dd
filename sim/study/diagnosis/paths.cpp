#include <unordered_map>
#include <utility>
#include <vector>

#include <wavescale/study/diagnosis/paths.hpp>

namespace wavescale::diagnosis {
namespace {

/// Of each path, for tracing waits back.
constexpr int recent_links = 256;

}  // namespace

void intrusive_ptr_release(Link* link) {
  while (link != nullptr && --link->references == 0) {
    delete std::exchange(link, link->before.detach());
  }
}

std::size_t shorten(std::span<const Path> paths, std::uint32_t round) {
  std::size_t left = 0;
  std::vector<Link*> old;
  for (const Path& path : paths) {
    Link* link = path.get();
    for (int age = 0; link != nullptr && age < recent_links; ++age) {
      link = link->before.get();
      ++left;
    }
    old.push_back(link);
  }
  // Held, so that shortening one path does not free where the next begins.
  const std::vector<Path> held(old.begin(), old.end());
  std::unordered_map<std::uint64_t, Link*> merged;
  for (Link* link : old) {
    for (merged.clear(); link != nullptr && std::exchange(link->shortened_in, round) != round;
         link = link->before.get()) {
      ++left;
      if (link->references > 1) {
        merged = {};  // what lies before it is other paths' past too
      }
      while (link->before && link->before->references == 1 && !link->before->is_shown) {
        Link& earlier = *link->before;
        const auto [same, is_new] =
            merged.try_emplace(static_cast<std::uint64_t>(earlier.rank) << 32U | earlier.region, &earlier);
        if (is_new) {
          break;
        }
        same->second->seconds += earlier.seconds;
        same->second->place = Link::no_place;
        link->before = Path(earlier.before);
      }
    }
  }
  return left;
}

}  // namespace wavescale::diagnosis
