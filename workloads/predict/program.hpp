// A model's rank program on one grid:
//
//     for (Cursor cursor(program, rank); cursor.next();) {
//       use(cursor.seconds(), cursor.site().call, cursor.peer(sending), cursor.bytes());
//     }
#pragma once

#include <wavescale/trace/recorder.hpp>
#include <wavescale/workloads/predict/model.hpp>
#include <wavescale/workloads/predict/walk.hpp>

namespace wavescale::predict {

class Program {
 public:
  /// The grid suits the model. `compute_scale` multiplies all computing.
  Program(std::shared_ptr<const Model> model, const Grid& grid, std::uint32_t steps, std::uint64_t seed,
          double compute_scale);

  const Model& model() const { return *model_; }
  const Grid& grid() const { return grid_; }
  std::uint32_t steps() const { return steps_; }
  /// With the laws applied.
  const Totals& totals() const { return totals_; }
  /// The least and the most that the laws' rivals would multiply all computing by.
  std::pair<double, double> rival_computing() const;

  std::uint64_t longest_message() const;
  /// As the rank sees one of the scripts' communicators.
  trace::CommunicatorView communicator(std::size_t number, int rank) const;

 private:
  friend class Cursor;

  /// The recorded rank whose script this one follows.
  std::uint32_t original_of(int rank) const;
  std::optional<int> stretched(int rank) const;
  std::uint64_t bytes_of(const Statement& statement) const;

  std::shared_ptr<const Model> model_;
  Grid grid_;
  std::uint32_t steps_;
  std::uint64_t seed_;
  Totals totals_;
  /// For each region, the other ranks' and the root's.
  std::vector<std::array<double, 2>> time_factors_;
  std::vector<double> size_factors_;
  /// For the axes of each communicator, all ranks in the order of their communicators.
  std::map<Axes, std::vector<int>> members_;
};

class Cursor {
 public:
  /// Borrows the program.
  Cursor(const Program& program, int rank);

  /// Goes on to some computing and the call after it. False after the last.
  bool next();

  const Statement& statement() const { return walk_.statement(); }
  std::uint32_t site_number() const { return walk_.is_call() ? statement().site : no_site; }
  const CallSite& site() const { return scripts().sites[site_number()]; }
  int step() const { return static_cast<int>(walk_.step()); }
  double seconds() const { return seconds_; }
  /// A world rank, or `no_peer`.
  int peer(std::size_t side) const {
    return scripts().peers[statement().peers[side]].rank_from(program_->grid_, place_, walk_.turn());
  }
  std::uint64_t bytes() const { return program_->bytes_of(statement()); }
  /// Without its communicator.
  trace::Event collective() const;
  std::uint32_t slots() const { return scripts().ranks[own_.rank].slots; }

 private:
  const Scripts& scripts() const { return program_->model_->scripts(); }

  const Program* program_;
  Imbalance::Block own_;
  Imbalance::Block drawn_;
  Walk walk_;
  Place place_;
  bool is_root_;
  Random random_;
  double slowness_;
  int drawn_for_step_ = -1;
  std::size_t scaled_region_ = 0;
  double factor_ = 0;
  double seconds_ = 0;
};

/// It takes no time inside its calls. Throws InputError unless it fits in memory.
trace::Trace trace_of(const Program& program, trace::RecorderSettings settings);

}  // namespace wavescale::predict
