#include <algorithm>
#include <cmath>

#include <wavescale/base/error.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/pick_region.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/workloads/measured.hpp>

namespace wavescale {
namespace {

/// The regions to play as they are, in the archive's order, and the lightest ones to play as one.
std::pair<std::vector<std::size_t>, std::vector<std::size_t>> split_by_weight(
    const Archive& archive, std::vector<std::size_t> regions, std::size_t most) {
  if (regions.size() <= most) {
    return {regions, {}};
  }
  std::ranges::stable_sort(regions, std::greater(),
                           [&](std::size_t region) { return archive.regions()[region].figures.total(); });
  std::vector<std::size_t> light(regions.begin() + static_cast<std::ptrdiff_t>(most - 1), regions.end());
  regions.resize(most - 1);
  std::ranges::sort(regions);
  return {regions, light};
}

/// A cell is a gap only if it is one in every region.
Matrix sum_of(const Archive& archive, std::span<const std::size_t> regions) {
  Matrix sum = archive.read(regions.front());
  for (const std::size_t region : regions.subspan(1)) {
    std::ranges::transform(
        sum.values(), archive.read(region).values(), sum.values().begin(), [](double so_far, double load) {
          return std::isfinite(load) ? load + (std::isfinite(so_far) ? so_far : 0) : so_far;
        });
  }
  return sum;
}

Measured read_file(const std::filesystem::path& file, const std::optional<std::string>& only_region,
                   std::size_t most_regions) {
  Measured measured;
  if (lower_case(file.extension().string()) != ".wsl") {
    measured.regions.emplace_back(only_region.value_or(default_region_name));
    measured.loads.push_back(read_matrix(file));
    return measured;
  }
  const Archive archive = Archive::open(file);
  std::vector<std::size_t> chosen;
  for (std::size_t region = 0; region < archive.regions().size(); ++region) {
    const std::string& name = archive.regions()[region].name;
    if (only_region ? region == pick_region(archive, *only_region) : is_work_region(name)) {
      chosen.push_back(region);
    }
  }
  if (chosen.empty()) {
    throw InputError(R"({} holds only time in MPI and counters; name one as "region" to play it)",
                     file.string());
  }
  measured.left_out = only_region ? 0 : archive.regions().size() - chosen.size();
  const auto [apart, together] = split_by_weight(archive, std::move(chosen), most_regions);
  for (const std::size_t region : apart) {
    measured.regions.push_back(archive.regions()[region].name);
    measured.loads.push_back(archive.read(region));
  }
  if (!together.empty()) {
    measured.regions.push_back(fmt::format("{} lighter regions", together.size()));
    measured.loads.push_back(sum_of(archive, together));
  }
  return measured;
}

void check_not_negative(const Matrix& loads) {
  const auto values = loads.values();
  const auto found =
      std::ranges::find_if(values, [](double load) { return load < 0 && std::isfinite(load); });
  if (found != values.end()) {
    const auto cell = static_cast<std::size_t>(found - values.begin());
    throw InputError("rank {} has the load {} in step {}, and no time is negative", cell / loads.steps(),
                     *found, cell % loads.steps());
  }
}

}  // namespace

Measured read_measured(const Options& options, std::size_t most_regions) {
  const std::filesystem::path file = options.file("file");
  const auto region = options.has("region") ? std::optional(options.text("region")) : std::nullopt;
  try {
    Measured measured = read_file(file, region, most_regions);
    std::ranges::for_each(measured.loads, check_not_negative);
    return measured;
  } catch (const InputError& error) {
    options.refuse("file", error.what());
  }
}

}  // namespace wavescale
