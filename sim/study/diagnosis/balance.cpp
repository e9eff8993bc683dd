#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include <wavescale/load/compress.hpp>
#include <wavescale/study/diagnosis/balance.hpp>

namespace wavescale::diagnosis {
namespace {

constexpr std::size_t cells_at_once = std::size_t{1} << 23U;
constexpr std::size_t most_summed_cells = std::size_t{1} << 22U;
/// Of the most that a group has in a window. One with less gets no blame by rank.
constexpr double least_blame = 0.02;
/// Two regions cancel if their sum has this share of one's variance over the ranks, in so many cells.
constexpr double left_by_cancelling = 0.3;
constexpr std::size_t compared_cells = 2048;
/// Fits a float.
constexpr double largest_load = 1e30;

/// Some steps of some ranks. A cell that no region has is NaN in `whole`, and 0 in the groups.
struct Band {
  Interval ranks;
  std::vector<Matrix> groups;
  Matrix whole;
};

Band read_band(const Archive& archive, std::span<const GroupBalance> groups, Interval ranks, Interval steps,
               unsigned threads) {
  Band band{ranks, {}, Matrix(ranks.size(), steps.size(), NAN)};
  const std::span<double> whole = band.whole.values();
  for (const GroupBalance& group : groups) {
    const std::span<double> sums = band.groups.emplace_back(ranks.size(), steps.size()).values();
    for (const std::size_t region : group.regions) {
      const Matrix loads = archive.read(region, {ranks, steps}, threads);
      const Figures& figures = archive.region(region).figures;
      for (std::size_t cell = 0; cell < sums.size(); ++cell) {
        if (const double decoded = loads.values()[cell]; std::isfinite(decoded)) {
          const double load = std::clamp(decoded, figures.min.value, figures.max.value);
          sums[cell] += load;
          whole[cell] = std::isnan(whole[cell]) ? load : whole[cell] + load;
        }
      }
    }
  }
  return band;
}

/// The figures of some steps. Matrices have a row for each group.
class Window {
 public:
  Window(std::size_t groups, std::size_t ranks, Interval steps)
      : steps_(steps),
        stride_(ranks * steps.size() / compared_cells | 1U),
        compared_(groups),
        cells_(steps.size()),
        sums_(steps.size()),
        maxima_(steps.size(), -HUGE_VAL),
        slowest_(steps.size()),
        group_sums_(groups, steps.size()),
        group_maxima_(group_sums_),
        on_slowest_(group_sums_),
        maxima_without_(group_sums_),
        blame_(group_sums_) {}

  void add(const Band& band, std::span<double> rank_totals) {
    for (std::size_t row = 0; row < band.ranks.size(); ++row) {
      const std::span<const double> whole = band.whole.row(row);
      double& total = rank_totals[band.ranks.begin + row];
      for (std::size_t step = 0; step < whole.size(); ++step) {
        if (!std::isnan(whole[step])) {
          ++cells_[step];
          sums_[step] += whole[step];
          total = std::isnan(total) ? whole[step] : total + whole[step];
        }
        if (whole[step] > maxima_[step]) {
          maxima_[step] = whole[step];
          slowest_[step] = band.ranks.begin + row;
        }
      }
      for (std::size_t group = 0; group < band.groups.size(); ++group) {
        add_group(group, band.ranks.begin + row, band.groups[group].row(row), whole);
      }
      for (; next_compared_ < whole.size(); next_compared_ += stride_) {
        if (!std::isnan(whole[next_compared_])) {
          compared_steps_.push_back(next_compared_);
          for (std::size_t group = 0; group < band.groups.size(); ++group) {
            compared_[group].push_back(band.groups[group](row, next_compared_));
          }
        }
      }
      next_compared_ -= whole.size();
    }
  }

  /// Adds its steps to the balance, in which `worst_loss` is that of the worst so far.
  void conclude(Balance& balance, double& worst_loss) {
    find_partners();
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      balance.maxima.push_back(static_cast<float>(cells_[step] > 0 ? maxima_[step] : 0));
      for (std::size_t group = 0; group < balance.groups.size(); ++group) {
        balance.groups[group].maxima.push_back(static_cast<float>(group_maxima_(group, step)));
      }
      if (cells_[step] == 0) {
        continue;
      }
      share_out(step, balance.groups);
      balance.program.step_maxima += maxima_[step];
      balance.program.time_lost += loss_of(step);
      if (loss_of(step) > worst_loss) {
        worst_loss = loss_of(step);
        balance.program.worst_step = steps_.begin + step;
        balance.program.worst_step_rank = slowest_[step];
      }
    }
  }

  /// A rank is among the slow if both its whole work and the group's are nearer to the slowest rank's than to
  /// the mean.
  void blame_ranks(const Band& band, std::span<GroupBalance> groups, std::size_t ranks) const {
    std::vector<double> totals(groups.size());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      totals[group] = std::reduce(blame_.row(group).begin(), blame_.row(group).end());
    }
    const double least = least_blame * std::ranges::max(totals);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const std::span<const double> blame = blame_.row(group);
      if (totals[group] <= least) {
        continue;
      }
      std::vector<double> own_bars(blame.size());
      std::vector<double> whole_bars(blame.size());
      for (std::size_t step = 0; step < blame.size(); ++step) {
        own_bars[step] = (on_slowest_(group, step) + group_sums_(group, step) / cells_[step]) / 2;
        whole_bars[step] = maxima_[step] - loss_of(step) / 2;
      }
      groups[group].rank_blame.resize(ranks);
      for (std::size_t row = 0; row < band.ranks.size(); ++row) {
        double sum = 0;
        for (std::size_t step = 0; step < blame.size(); ++step) {
          sum += band.groups[group](row, step) > own_bars[step] && band.whole(row, step) > whole_bars[step]
                     ? blame[step]
                     : 0;
        }
        groups[group].rank_blame[band.ranks.begin + row] += static_cast<float>(sum);
      }
    }
  }

 private:
  void add_group(std::size_t group, std::size_t rank, std::span<const double> loads,
                 std::span<const double> whole) {
    for (std::size_t step = 0; step < loads.size(); ++step) {
      group_sums_(group, step) += loads[step];
      group_maxima_(group, step) = std::max(group_maxima_(group, step), loads[step]);
      // The first of two is kept against a NaN.
      maxima_without_(group, step) = std::max(maxima_without_(group, step), whole[step] - loads[step]);
      on_slowest_(group, step) = slowest_[step] == rank ? loads[step] : on_slowest_(group, step);
    }
  }

  void find_partners() {
    for (std::size_t group = 0; group < compared_.size(); ++group) {
      for (std::size_t cell = 0; cell < compared_steps_.size(); ++cell) {
        compared_[group][cell] -= group_sums_(group, compared_steps_[cell]) / cells_[compared_steps_[cell]];
      }
    }
    const auto square_of_sum = [](double one, double other) { return (one + other) * (one + other); };
    for (const std::vector<double>& own : compared_) {
      std::optional<std::size_t>& partner = partners_.emplace_back();
      double least = left_by_cancelling * std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
      for (std::size_t other = 0; other < compared_.size(); ++other) {
        if (const double left = std::transform_reduce(own.begin(), own.end(), compared_[other].begin(), 0.0,
                                                      std::plus(), square_of_sum);
            left < least) {
          least = left;
          partner = other;
        }
      }
    }
  }

  double loss_of(std::size_t step) const { return std::max(maxima_[step] - sums_[step] / cells_[step], 0.0); }

  void share_out(std::size_t step, std::span<GroupBalance> groups) {
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const double mean = group_sums_(group, step) / cells_[step];
      blame_(group, step) = std::max(on_slowest_(group, step) - mean, 0.0);
      groups[group].step_maxima += group_maxima_(group, step);
      groups[group].step_means += mean;
      groups[group].gain += maxima_[step] - (maxima_without_(group, step) + mean);
    }
    // What the rank lacks in one region first makes up for its excess in the one that cancels that.
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (const double lack = group_sums_(group, step) / cells_[step] - on_slowest_(group, step);
          lack > 0 && partners_[group]) {
        blame_(*partners_[group], step) -= std::min(lack, blame_(*partners_[group], step));
      }
    }
    double all_excess = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      all_excess += blame_(group, step);
    }
    for (std::size_t group = 0; group < groups.size() && all_excess > 0; ++group) {
      groups[group].blame += blame_(group, step) *= loss_of(step) / all_excess;
    }
  }

  Interval steps_;
  /// Every so many cells are kept, for each group, to find those that cancel.
  std::size_t stride_;
  std::size_t next_compared_ = 0;
  std::vector<std::vector<double>> compared_;
  std::vector<std::size_t> compared_steps_;
  std::vector<std::optional<std::size_t>> partners_;
  std::vector<double> cells_;
  std::vector<double> sums_;
  std::vector<double> maxima_;
  std::vector<std::size_t> slowest_;
  Matrix group_sums_;
  Matrix group_maxima_;
  Matrix on_slowest_;
  Matrix maxima_without_;
  Matrix blame_;
};

/// Keeps the sums that a page draws.
class Sums {
 public:
  Sums(const Archive& archive, std::span<const GroupBalance> groups) {
    std::size_t regions = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      regions += groups[group].regions.size();
      if (groups[group].regions.size() > 1) {
        groups_.push_back(group);
        names_.push_back(archive.region(groups[group].regions.front()).name);
      }
    }
    if (regions > 1 && names_.size() * archive.ranks() * archive.steps() <= most_summed_cells) {
      values_.assign(names_.size(), Matrix(archive.ranks(), archive.steps()));
    }
  }

  void add(const Band& band, Interval steps) {
    for (std::size_t sum = 0; sum < values_.size(); ++sum) {
      for (std::size_t row = 0; row < band.ranks.size(); ++row) {
        for (std::size_t step = 0; step < steps.size(); ++step) {
          const double whole = band.whole(row, step);
          values_[sum](band.ranks.begin + row, steps.begin + step) =
              sum == 0 || std::isnan(whole) ? whole : band.groups[groups_[sum - 1]](row, step);
        }
      }
    }
  }

  std::optional<Archive> archive(unsigned threads) const {
    std::vector<NamedMatrix> regions;
    regions.reserve(values_.size());
    for (const Matrix& values : values_) {
      regions.push_back({names_[regions.size()], values});
    }
    return regions.empty()
               ? std::nullopt
               : std::optional(Archive(
                     compress(regions, {.bound = {Bound::Kind::lossless}, .preset = Preset::fast}, threads)));
  }

 private:
  std::vector<std::string> names_{whole_work_name};
  std::vector<std::size_t> groups_;
  std::vector<Matrix> values_;
};

/// Whole tiles, as many as fit.
std::size_t fitting(std::size_t tile, std::size_t cells_each) {
  return std::max<std::size_t>(cells_at_once / cells_each / tile, 1) * tile;
}

bool can_be_added(const Archive& archive, std::span<const WorkGroup> groups) {
  return std::ranges::all_of(groups | std::views::join, [&](std::size_t region) {
    return archive.region(region).figures.min.value >= 0 &&
           archive.region(region).figures.max.value < largest_load;
  });
}

/// Decoding has errors, and the archive's own figures have none.
void make_exact(const Archive& archive, Balance& balance) {
  for (GroupBalance& group : balance.groups) {
    if (const Figures& figures = archive.region(group.regions.front()).figures;
        group.regions.size() == 1 && figures.finite_cells > 0) {
      group.step_maxima = figures.step_maxima.value();
      group.step_means = figures.step_means.value();
    }
    group.blame = std::min(group.blame, group.loss_alone());
    group.gain = std::clamp(group.gain, 0.0, std::min(group.loss_alone(), balance.program.time_lost));
  }
  GroupBalance& only = balance.groups.front();
  if (const Figures& figures = archive.region(only.regions.front()).figures;
      balance.groups.size() == 1 && only.regions.size() == 1) {
    balance.program.load_balance = figures.load_balance();
    balance.program.busiest_rank = figures.busiest_rank;
    balance.program.step_maxima = only.step_maxima;
    balance.program.time_lost = only.blame = only.gain = figures.time_lost();
  }
}

void conclude_totals(std::span<const double> totals, Program& program) {
  double sum = 0;
  double ranks = 0;
  double most = 0;
  for (std::size_t rank = 0; rank < totals.size(); ++rank) {
    if (!std::isnan(totals[rank])) {
      sum += totals[rank];
      ++ranks;
      program.busiest_rank = totals[rank] > most ? rank : program.busiest_rank;
      most = std::max(most, totals[rank]);
    }
  }
  program.load_balance = most > 0 ? std::min(sum / ranks / most, 1.0) : 1;
}

}  // namespace

Balance weigh(const Subject& subject, unsigned threads) {
  const Archive& archive = subject.archive;
  const std::vector<WorkGroup> groups = group_work(archive, subject, threads);
  if (groups.empty() || !can_be_added(archive, groups)) {
    return {};
  }
  Balance balance{.program = {.time_lost = 0, .step_maxima = 0}};
  std::ranges::transform(groups, std::back_inserter(balance.groups),
                         [](const WorkGroup& group) { return GroupBalance{group}; });
  const TileShape tile = archive.tile_shape();
  const std::size_t steps_at_once =
      std::min(fitting(tile.steps,
                       (groups.size() + 2) * std::max<std::size_t>(std::min(tile.ranks, archive.ranks()), 5)),
               archive.steps());
  const std::size_t ranks_at_once = fitting(tile.ranks, (groups.size() + 2) * steps_at_once * 4);
  std::vector<double> totals(archive.ranks(), NAN);
  Sums sums(archive, balance.groups);
  double worst_loss = 0;
  for (std::size_t first_step = 0; first_step < archive.steps(); first_step += steps_at_once) {
    const Interval steps{first_step, std::min(first_step + steps_at_once, archive.steps())};
    Band band;
    const auto for_each_band = [&](const auto& use) {
      for (std::size_t first = 0; first < archive.ranks(); first += ranks_at_once) {
        if (band.groups.empty() || band.ranks.begin != first) {
          band = read_band(archive, balance.groups, {first, std::min(first + ranks_at_once, archive.ranks())},
                           steps, threads);
        }
        use();
      }
    };
    Window window(groups.size(), archive.ranks(), steps);
    for_each_band([&] {
      window.add(band, totals);
      sums.add(band, steps);
    });
    window.conclude(balance, worst_loss);
    for_each_band([&] { window.blame_ranks(band, balance.groups, archive.ranks()); });
  }
  balance.sums = sums.archive(threads);
  Program& program = balance.program;
  conclude_totals(totals, program);
  make_exact(archive, balance);
  program.step_load_balance = program.step_maxima > 0 ? 1 - program.time_lost / program.step_maxima : 1;
  std::ranges::stable_sort(balance.groups, std::greater(), &GroupBalance::blame);
  return balance;
}

}  // namespace wavescale::diagnosis
