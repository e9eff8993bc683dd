// Turns the ranks' ledgers into the next segment of load.wsl. The ranks agree on the steps, merge their lists
// of regions up a tree, get the names from rank 0, and compress together.
#pragma once

#include <cstdint>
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

class ArchiveWriter {
 public:
  explicit ArchiveWriter(ProbeOptions options)
      : options_(std::move(options)), catalogue_(options_.automatic_regions) {}

  /// All ranks call it together, each saying whether its program has finished. It takes the steps that every
  /// unfinished rank has ended out of the ledgers, and returns false if there were none.
  Task<bool> append(Comm& comm, Effort& effort, bool finished);

  /// Of the program, in all segments so far.
  std::uint64_t steps_written() const { return steps_written_; }

  /// Of this rank's trace, in each step of the archive.
  std::span<const double> pieces_by_step() const { return pieces_by_step_; }

  /// Known at rank 0.
  Catalogue& catalogue() { return catalogue_; }
  const Catalogue& catalogue() const { return catalogue_; }
  std::span<const Stretch> stretches() const { return stretches_; }

 private:
  struct Plan;
  /// For the key of each region that a rank wants kept, its largest share on any rank.
  using Proposals = std::map<std::string, double>;

  static Task<StepCells> agree_on_steps(Comm& comm, Effort& effort, bool finished);
  Task<Proposals> propose(Comm& comm, Effort& effort, std::uint32_t cells) const;
  Plan make_plan(const Proposals& proposals);
  /// Merges neighbours, if so many rows would not fit in memory.
  StepCells fit_steps(const StepCells& steps, std::size_t rows, unsigned shift);
  std::vector<double> make_rows(Effort& effort, const Plan& plan, const StepCells& step_cells);

  ProbeOptions options_;
  Appender appender_;
  /// This rank's regions that have a name in the archive already.
  std::vector<bool> listed_;
  std::uint64_t steps_written_ = 0;
  Catalogue catalogue_;
  std::vector<Stretch> stretches_;
  std::vector<double> pieces_by_step_;
};

}  // namespace wavescale::probe
