// Rank 0's list of the archive's regions. It names them, and a name holds for the rest of the run.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <wavescale/probe/effort.hpp>
#include <wavescale/probe/symbols.hpp>

namespace wavescale::probe {

/// A call, and the program's frames that led to it, innermost first.
struct Location {
  Call call = Call::step;
  std::vector<Frame> frames;
};

/// The function that encloses both ends, and what it calls at each: "solve: exchange -> MPI_Allreduce".
std::string name_of_work(const Location& from, const Location& to);

struct ListedRegion {
  std::string name;
  RegionKind kind = RegionKind::other_work;
  /// Both ends of automatic work, or the one place of a call that waits.
  std::vector<Location> locations;
};

class Catalogue {
 public:
  explicit Catalogue(std::size_t automatic_regions) : room_for_automatic_(automatic_regions) {}

  /// The number of the region with this key, which is listed if it is new and there is room. Keys for the
  /// same stretch of source, as from an unrolled loop, are one region.
  std::optional<std::size_t> admit(std::string_view key);

  /// Under which the archive counts the work with this key.
  const std::string& name_of_region(const std::string& key);
  /// Of an encoded call path, such as "MPI_Wait in exchange (a.c:40), from solve (a.c:20)".
  std::string name_of_site(std::string_view path);
  Symbols& symbols() { return symbols_; }

  std::span<const ListedRegion> regions() const { return regions_; }
  bool turned_any_away() const { return turned_any_away_; }

 private:
  ListedRegion describe(ByteView key);
  std::string unused_name(const std::string& wanted);

  Symbols symbols_;
  std::size_t room_for_automatic_;
  std::size_t room_for_named_ = Effort::max_names;
  bool turned_any_away_ = false;
  std::vector<ListedRegion> regions_;
  std::map<std::string, std::size_t> by_identity_;
  std::set<std::string> names_;
  std::map<std::string, std::string> names_by_key_;
};

}  // namespace wavescale::probe
