#include <algorithm>
#include <utility>

#include <wavescale/analysis/profile.hpp>

namespace wavescale {
namespace {

bool is_busier(const Profile::Rank& one, const Profile::Rank& other) {
  return std::pair(-one.total, one.rank) < std::pair(-other.total, other.rank);
}

/// Adds a row to the steps. A stretch without a finite cell gets the rank's mean.
Profile::Rank add_row(Profile& profile, std::uint32_t rank, std::span<const double> row,
                      Signature& signature) {
  Profile::Rank whole{.rank = rank};
  for (std::size_t stretch = 0, step = 0; stretch < profile.stretches; ++stretch) {
    double sum = 0;
    std::uint32_t cells = 0;
    for (const std::size_t end = (stretch + 1) * row.size() / profile.stretches; step < end; ++step) {
      const double load = row[step] * profile.scale;
      if (std::isfinite(load)) {
        Profile::Step& all = profile.steps[step];
        all.slowest_rank = load > all.max ? rank : all.slowest_rank;
        all.max = std::max(all.max, load);
        all.sum += load;
        ++all.finite_cells;
        sum += load;
        ++cells;
      }
    }
    signature[stretch] = cells > 0 ? static_cast<float>(sum / cells) : NAN;
    whole.total += sum;
    whole.finite_cells += cells;
  }
  std::ranges::replace_if(
      signature, [](float mean) { return std::isnan(mean); },
      static_cast<float>(whole.total / std::max(whole.finite_cells, 1U)));
  return whole;
}

}  // namespace

Profile profile_region(const Archive& archive, std::size_t region, std::size_t busiest, bool signatures,
                       unsigned threads) {
  const Figures& figures = archive.regions()[region].figures;
  const double largest = std::max(figures.max.value, -figures.min.value);
  Profile profile{.scale = largest == 0 ? 1 : std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1000, 1022)),
                  .steps = std::vector<Profile::Step>(archive.steps()),
                  .stretches = std::min(archive.steps(), Signature().size())};
  profile.ranks.reserve(signatures ? figures.finite_ranks : 0);
  profile.signatures.reserve(profile.ranks.capacity());
  std::vector<double> patched;
  const auto add_rows = [&](std::size_t first_rank, MatrixView rows) {
    for (std::size_t rank = first_rank; rank < first_rank + rows.ranks(); ++rank) {
      std::span<const double> row = rows.row(rank - first_rank);
      for (const Cell& exact : {figures.min, figures.max}) {
        if (exact.rank == rank) {
          patched = std::vector(row.begin(), row.end());
          patched[exact.step] = exact.value;
          row = patched;
        }
      }
      Signature signature{};
      const Profile::Rank whole = add_row(profile, static_cast<std::uint32_t>(rank), row, signature);
      if (whole.finite_cells == 0) {
        continue;
      }
      profile.busiest.push_back(whole);
      if (signatures) {
        profile.ranks.push_back(whole);
        profile.signatures.push_back(signature);
      }
    }
    const std::size_t kept = std::min(busiest, profile.busiest.size());
    std::ranges::partial_sort(profile.busiest, profile.busiest.begin() + static_cast<std::ptrdiff_t>(kept),
                              is_busier);
    profile.busiest.resize(kept);
  };
  archive.stream(region, {}, add_rows, threads);
  return profile;
}

}  // namespace wavescale
