#include <algorithm>
#include <cmath>

#include <wavescale/workloads/predict/program.hpp>

namespace wavescale::predict {

Program::Program(std::shared_ptr<const Model> model, const Grid& grid, std::uint32_t steps,
                 std::uint64_t seed, double compute_scale)
    : model_(std::move(model)),
      grid_(grid),
      steps_(steps),
      seed_(seed),
      totals_(model_->totals_on(grid, steps)) {
  const Scripts& scripts = model_->scripts();
  const auto change_by = [&](const Fit& fit) { return fit.law(grid) / fit.law(model_->grid()); };
  for (std::size_t region = 0; region < scripts.regions.size(); ++region) {
    const double others = compute_scale * change_by(model_->time_law(region, false));
    const double root = compute_scale * change_by(model_->time_law(region, true));
    time_factors_.push_back({others, root});
    Totals::Work& work = totals_.regions[region];
    work = {root * work.root_s, others * work.others_s, others * work.most_s};
  }
  for (std::size_t number = 0; number < scripts.sizes.size(); ++number) {
    const Fit& fit = model_->size_laws()[number];
    const Volume recorded = volume_of(scripts.sizes[number], model_->evidence().back());
    Volume& played = totals_.sizes[number];
    size_factors_.push_back(fit.law.is_constant() || played.bytes == 0
                                ? 1
                                : change_by(fit) * (recorded.bytes / recorded.calls) /
                                      (played.bytes / played.calls));
    played.bytes *= size_factors_.back();
  }
  for (const Axes axes : scripts.communicators) {
    if (axes != grid.whole() && !members_.contains(axes)) {
      std::vector<int>& members = members_[axes] = std::vector<int>(static_cast<std::size_t>(grid.ranks()));
      for (int rank = 0; rank < grid.ranks(); ++rank) {
        const Place place = grid.place_of(rank);
        const int position = grid.index(~axes, place) * grid.size(axes) + grid.index(axes, place);
        members[static_cast<std::size_t>(position)] = rank;
      }
    }
  }
}

std::pair<double, double> Program::rival_computing() const {
  // For the root and for the average other rank: the least, as fitted, and the most.
  std::array<double, 3> slowest{};
  for (const bool of_root : {false, true}) {
    std::array<double, 3> sums{};
    for (std::size_t region = 0; region < time_factors_.size(); ++region) {
      const Fit& fit = model_->time_law(region, of_root);
      std::vector<double> factors{1};
      for (const Law& rival : fit.rivals) {
        factors.push_back(rival(grid_) / rival(model_->grid()) * fit.law(model_->grid()) / fit.law(grid_));
      }
      const double seconds =
          of_root ? totals_.regions[region].root_s : totals_.regions[region].others_s / grid_.ranks();
      sums = {sums[0] + seconds * std::ranges::min(factors), sums[1] + seconds,
              sums[2] + seconds * std::ranges::max(factors)};
    }
    std::ranges::transform(slowest, sums, slowest.begin(), std::ranges::max);
  }
  return slowest[1] > 0 ? std::pair(slowest[0] / slowest[1], slowest[2] / slowest[1]) : std::pair(1.0, 1.0);
}

std::uint64_t Program::bytes_of(const Statement& statement) const {
  const double bytes = statement.bytes * size_factors_[statement.sizes];
  return static_cast<std::uint64_t>(
      std::lrint(std::clamp<double>(bytes, statement.bytes > 0 ? 1 : 0, max_message_bytes)));
}

std::uint64_t Program::longest_message() const {
  std::uint64_t longest = 0;
  for (const Script& script : model_->scripts().ranks) {
    for (const Statement& statement : script.statements) {
      longest = std::max(longest, bytes_of(statement));
    }
  }
  return longest;
}

trace::CommunicatorView Program::communicator(std::size_t number, int rank) const {
  const Axes axes = model_->scripts().communicators[number];
  const Place place = grid_.place_of(rank);
  trace::CommunicatorView view{static_cast<std::uint32_t>(number),
                               {grid_.index(axes, place), grid_.size(axes)}};
  if (axes != grid_.whole()) {
    const auto size = static_cast<std::size_t>(view.size());
    view.members = std::span(members_.at(axes))
                       .subspan(static_cast<std::size_t>(grid_.index(~axes, place)) * size, size);
  }
  return view;
}

/// The nearest of its class, with the recorded grid stretched over this one.
std::optional<int> Program::stretched(int rank) const {
  const Grid& from = model_->grid();
  const Classes& classes = model_->classes();
  Place place = grid_.place_of(rank);
  for (std::size_t axis = 0; axis < from.axes; ++axis) {
    const int wanted = classes.along(axis, grid_.sides[axis], place[axis]);
    const int near = static_cast<int>((place[axis] + 0.5) * from.sides[axis] / grid_.sides[axis]);
    place[axis] = near;
    for (int away = 0; away < 2 * from.sides[axis]; ++away) {
      const int other = near + (away % 2 == 0 ? -away / 2 : away / 2 + 1);
      if (other >= 0 && other < from.sides[axis] && classes.along(axis, from.sides[axis], other) == wanted) {
        place[axis] = other;
        break;
      }
    }
  }
  // The root stands only for itself.
  const int found =
      from.rank_at(place) > 0 || rank == 0 || classes.tiles ? from.rank_at(place) : classes.periods[0];
  return found < from.ranks() && classes.of(from, found) == classes.of(grid_, rank) ? std::optional(found)
                                                                                    : std::nullopt;
}

std::uint32_t Program::original_of(int rank) const {
  const std::span<const int> alike = model_->alike(grid_, rank);
  const bool keeps_place = model_->imbalance().is_placed() || grid_ == model_->grid();
  const std::optional<int> placed = keeps_place ? stretched(rank) : std::nullopt;
  return static_cast<std::uint32_t>(placed.value_or(alike[Random(seed_, rank, 0).below(alike.size())]));
}

Cursor::Cursor(const Program& program, int rank)
    : program_(&program),
      own_{program.original_of(rank)},
      walk_(scripts().ranks[own_.rank], program.grid_, program.steps_),
      place_(program.grid_.place_of(rank)),
      is_root_(rank == 0),
      random_(program.seed_, rank, 1),
      slowness_(program.grid_.ranks() > program.model_->grid().ranks()
                    ? program.model_->imbalance().tail_factor(own_.rank, random_)
                    : 1) {}

bool Cursor::next() {
  if (!walk_.next()) {
    return false;
  }
  const Imbalance& imbalance = program_->model_->imbalance();
  const bool begins_step = std::exchange(drawn_for_step_, step()) != step();
  if (begins_step) {
    own_.step = walk_.script_step();
    // Noise comes in bursts, so it is drawn from no more steps than give about one sample for each rank.
    const auto reach =
        static_cast<std::uint32_t>(program_->grid_.ranks() / program_->model_->grid().ranks() / 2);
    drawn_ = reach == 0 ? own_ : imbalance.draw(own_, reach, random_);
  }
  if (const std::size_t region = statement().region;
      std::exchange(scaled_region_, region) != region || begins_step) {
    factor_ = slowness_ * program_->time_factors_[region][is_root_ ? 1 : 0] *
              imbalance.factor(own_, drawn_, region);
  }
  const Script& drawn = scripts().ranks[drawn_.rank];
  seconds_ =
      factor_ *
      drawn.seconds[drawn.steps[drawn_.step] + walk_.at() - scripts().ranks[own_.rank].steps[own_.step]];
  return true;
}

trace::Event Cursor::collective() const {
  using trace::Call;
  const Axes axes = scripts().communicators[statement().communicator];
  const int members = program_->grid_.size(axes);
  const auto block = static_cast<std::int64_t>(bytes());
  trace::Event event{.call = site().call,
                     .mode = site().mode,
                     .root = statement().peers[sending] != 0 ? walk_.turn() % members : 0};
  const bool is_root = program_->grid_.index(axes, place_) == event.root;
  const bool each_sends = event.call == Call::alltoallv || (event.call == Call::scatterv && is_root);
  const bool each_receives = event.call >= Call::allgatherv || (event.call == Call::gatherv && is_root);
  event.send.counts.assign(each_sends ? static_cast<std::size_t>(members) : 0, block);
  event.recv.counts.assign(each_receives ? static_cast<std::size_t>(members) : 0, block);
  if (event.call <= Call::scatterv) {
    (event.call == Call::scatterv ? event.recv : event.send).count = block;
  }
  return event;
}

}  // namespace wavescale::predict
