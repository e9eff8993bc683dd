// Turns the ranks' ledgers into the next segment of load.wsl. The ranks agree on the steps, merge their lists
// of regions up a tree, get the names from rank 0, and compress together.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include <wavescale/parallel/appender.hpp>
#include <wavescale/probe/catalogue.hpp>

namespace wavescale::probe {

/// Steps of the archive that each stand for equally many of the program's.
struct Stretch {
  std::uint64_t steps = 0;
  std::uint64_t merged = 1;
};

/// How many world collectives make each turn of the program's loop, given each one's site and the seconds up
/// to its end. A turn ends before a site comes again. Turns of a loop that takes next to no time, as one that
/// broadcasts the lines of an input, join their neighbour. The last turn may be empty or unfinished.
std::vector<std::uint32_t> find_turns(std::span<const SiteId> tick_ends,
                                      std::span<const double> tick_seconds);

class ArchiveWriter {
 public:
  explicit ArchiveWriter(ProbeOptions options)
      : options_(std::move(options)), catalogue_(options_.automatic_regions) {}

  /// All ranks call it together, each saying whether its program has finished. It takes the steps that every
  /// unfinished rank has ended out of the ledgers, and returns false if there were none.
  Task<bool> append(Comm& comm, Effort& effort, bool finished, std::filesystem::path file);

  /// In the shortest step of the last segment.
  std::uint64_t ticks_per_step() const { return ticks_per_step_; }

  // Known at rank 0.
  const Catalogue& catalogue() const { return catalogue_; }
  std::span<const Stretch> stretches() const { return stretches_; }

 private:
  struct Extent {
    std::uint32_t cells = 0;
    bool is_last = false;
  };
  struct Plan;
  /// For the key of each region that a rank wants kept, its largest share on any rank.
  using Proposals = std::map<std::string, double>;

  static Task<Extent> agree_on_extent(Comm& comm, Effort& effort, bool finished);
  Task<Proposals> propose(Comm& comm, Effort& effort, Extent extent) const;
  Plan make_plan(Effort& effort, Extent extent, const Proposals& proposals);
  void choose_steps(Effort& effort, Extent extent, Plan& plan);
  std::vector<double> make_rows(Effort& effort, const Plan& plan);

  ProbeOptions options_;
  Appender appender_;
  /// This rank's regions that have a name in the archive already.
  std::vector<bool> listed_;
  std::uint64_t ticks_per_step_ = 1;
  Catalogue catalogue_;
  std::vector<Stretch> stretches_;
};

}  // namespace wavescale::probe
