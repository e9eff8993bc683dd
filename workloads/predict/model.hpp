// What recordings of one program say about it on any number of ranks:
//
//     const auto model = std::make_shared<const Model>(find_grids(recordings, {}), std::nullopt);
//     const Program program(model, model->grid_for(4096), steps, seed);
//
// The largest recording gives the calls and the imbalance, and the others show how times and sizes change.
#pragma once

#include <wavescale/workloads/predict/imbalance.hpp>
#include <wavescale/workloads/predict/laws.hpp>

namespace wavescale::predict {

enum class Scaling : std::uint8_t { weak, strong };
inline constexpr std::array<std::string_view, 2> scaling_names{"weak", "strong"};

/// What the scripts add up to on a grid, over all its ranks and before any law.
struct Totals {
  struct Work {
    double root_s = 0;
    double others_s = 0;
    /// On one of those.
    double most_s = 0;
  };

  std::vector<Work> regions;
  std::vector<Volume> sizes;
  std::vector<double> site_calls;
  /// Of collectives, how many ranks each call of a site has.
  std::vector<double> site_members;
};

/// The law of some regions' computing on a rank.
struct TimeLaw {
  std::string name;
  Fit fit;
  /// Of all computing in the largest recording.
  double share = 0;
  bool of_root = false;
};

class Model {
 public:
  /// With a scaling, that stands in for the laws. Throws InputError.
  Model(std::vector<Evidence> evidence, std::optional<Scaling> assumed);

  std::span<const Evidence> evidence() const { return evidence_; }
  const Recording& base() const { return *evidence_.back().recording; }
  const Grid& grid() const { return evidence_.back().grid; }
  const Scripts& scripts() const { return scripts_; }
  const Classes& classes() const { return regularity_.classes; }
  const Members& members() const { return members_; }
  const Imbalance& imbalance() const { return imbalance_; }
  const std::optional<Scaling>& assumed() const { return assumed_; }
  /// As assumed, or as the computing shows.
  Scaling scaling() const;

  const std::vector<TimeLaw>& time_laws() const { return time_laws_; }
  const Fit& time_law(std::size_t region, bool of_root) const {
    return time_laws_[law_of_region_[region][of_root ? 1 : 0]].fit;
  }
  /// For each class of sizes.
  const std::vector<Fit>& size_laws() const { return size_laws_; }

  // Shares of the calls, and of the time inside and outside them.
  double unexplained_calls() const { return unexplained_calls_; }
  double unexplained_time() const { return unexplained_time_; }

  /// Whether its rules hold there.
  bool suits(const Grid& other) const;
  /// Whether it would have to guess if an axis of two ranks has walls.
  bool guesses_walls(const Grid& other) const;
  std::optional<Grid> grid_for(int ranks) const;
  /// None if the recordings' steps follow no law.
  std::optional<std::uint32_t> steps_on(const Grid& other) const;
  Totals totals_on(const Grid& other, std::uint32_t steps) const;
  /// The recorded ranks that one of that grid may be like.
  std::span<const int> alike(const Grid& other, int rank) const;

 private:
  Scripts learn_scripts();
  void fit_steps();
  void choose_time_laws(const Totals& totals, const std::vector<std::string>& shared);
  void fit_times(std::span<const Totals> totals);
  void fit_sizes(std::span<const Totals> totals);
  void assume(Scaling scaling);
  void weigh_unexplained(std::span<const Totals> totals);

  std::vector<Evidence> evidence_;
  std::optional<Scaling> assumed_;
  Growth growth_;
  Regularity regularity_;
  Scripts scripts_;
  Members members_;
  Imbalance imbalance_;

  std::optional<Turns> step_turns_;
  std::optional<Law> step_law_;
  std::vector<TimeLaw> time_laws_;
  /// For the other ranks, and for the root.
  std::vector<std::array<std::size_t, 2>> law_of_region_;
  std::vector<Fit> size_laws_;
  double unexplained_calls_ = 0;
  double unexplained_time_ = 0;
};

/// The recording's, over all its ranks.
Volume volume_of(const SizeClass& sizes, const Evidence& evidence);

}  // namespace wavescale::predict
