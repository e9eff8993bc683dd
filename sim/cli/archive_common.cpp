#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/cli/archive_common.hpp>

namespace wavescale::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::int64_t max_threads = 1024;

std::uint64_t raw_bytes(const Archive& archive) {
  return archive.regions().size() * archive.ranks() * archive.steps() * sizeof(double);
}

double ratio(const Archive& archive) {
  return static_cast<double>(raw_bytes(archive)) / static_cast<double>(archive.size_bytes());
}

/// As a run's config would give them.
Json codec_json(const Settings& settings) {
  Json codec{{"scheme", name_of(settings.scheme)}};
  Json& bound = codec[std::string(name_of(settings.bound.kind))] = settings.bound.value;
  if (settings.bound.kind == Bound::Kind::none) {
    bound = settings.passes;
  } else if (settings.bound.kind == Bound::Kind::lossless) {
    bound = true;
  }
  codec["preset"] = name_of(settings.preset);
  codec["rows_per_process"] = settings.rows_per_process;
  codec["step_summary"] = settings.step_summary;
  return codec;
}

}  // namespace

unsigned ArchiveOptions::thread_count() const {
  if (threads && (*threads < 1 || *threads > max_threads)) {
    throw InputError("--threads: {} is not between 1 and {}", *threads, max_threads);
  }
  return static_cast<unsigned>(threads.value_or(0));
}

std::size_t choose_region(const Archive& archive, const std::optional<std::string>& name) {
  if (!name && archive.regions().size() > 1) {
    std::vector<std::string> names(archive.regions().size());
    std::ranges::transform(archive.regions(), names.begin(), &RegionInfo::name);
    throw InputError("the archive has {} regions; choose one with --region: {}", names.size(),
                     fmt::join(names, ", "));
  }
  return name ? archive.find_region(*name) : 0;
}

void refuse_overwriting(const std::string& input, const std::string& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    throw InputError("{} is both the input and the output", output);
  }
}

std::string describe_codec(const Settings& settings) {
  std::string bound = fmt::format("{} {}", name_of(settings.bound.kind), settings.bound.value);
  std::ranges::replace(bound, '_', '-');
  if (settings.bound.kind == Bound::Kind::none) {
    bound = fmt::format("{} passes, no bound", settings.passes);
  } else if (settings.bound.kind == Bound::Kind::lossless) {
    bound = "lossless";
  }
  return fmt::format(
      "{}, {} scheme{}{}", bound, name_of(settings.scheme),
      settings.preset == Preset::standard ? "" : fmt::format(", {} preset", name_of(settings.preset)),
      settings.step_summary ? ", with step summary" : "");
}

std::string describe_shape(std::size_t ranks, std::size_t steps) {
  return fmt::format("{} rank{} x {} step{}", format_count(ranks), ranks == 1 ? "" : "s", format_count(steps),
                     steps == 1 ? "" : "s");
}

std::string describe_size(const Archive& archive) {
  return fmt::format("{} for {} of float64, ratio {:.1f}",
                     format_quantity(static_cast<double>(archive.size_bytes()), Dimension::size),
                     format_quantity(static_cast<double>(raw_bytes(archive)), Dimension::size),
                     ratio(archive));
}

Json archive_json(const Archive& archive) {
  return {{"ranks", archive.ranks()},        {"steps", archive.steps()},
          {"raw_bytes", raw_bytes(archive)}, {"compressed_bytes", archive.size_bytes()},
          {"ratio", ratio(archive)},         {"codec", codec_json(archive.settings())}};
}

Json region_json(const std::string& name, const Figures& figures) {
  const auto cell_json = [&](const Cell& cell) {
    return figures.finite_cells == 0 ? Json()
                                     : Json{{"value", cell.value}, {"rank", cell.rank}, {"step", cell.step}};
  };
  const Json busiest{{"rank", figures.busiest_rank}, {"total", figures.largest_rank_total.value()}};
  return {{"name", name},
          {"total", figures.total()},
          {"load_balance", figures.load_balance()},
          {"step_load_balance", figures.step_load_balance()},
          {"time_lost", figures.time_lost()},
          {"finite_cells", figures.finite_cells},
          {"min", cell_json(figures.min)},
          {"max", cell_json(figures.max)},
          {"busiest_rank", figures.finite_cells == 0 ? Json() : busiest}};
}

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace wavescale::cli
