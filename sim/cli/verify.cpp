#include <algorithm>
#include <memory>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/cli/archive_common.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/cli/trace_info.hpp>
#include <wavescale/load/exact_file.hpp>
#include <wavescale/load/matrix_file.hpp>
#include <wavescale/load/measure.hpp>

namespace wavescale::cli {
namespace {

struct VerifyArguments : ArchiveOptions {
  std::string file;
  std::optional<std::string> against;
  std::optional<std::string> region;
};

struct Comparison {
  std::string region;
  ErrorFigures errors;
  bool within_bound = false;
};

/// A folder has REGION.npy for each region, as a run with `keep_exact` leaves it.
std::vector<Comparison> compare(const Archive& archive, const VerifyArguments& arguments) {
  const std::filesystem::path original = *arguments.against;
  const bool folder = std::filesystem::is_directory(original);
  Interval regions{0, archive.regions().size()};
  if (!folder || arguments.region) {
    regions.begin = choose_region(archive, arguments.region);
    regions.end = regions.begin + 1;
  }
  std::vector<Comparison> comparisons;
  for (std::size_t region = regions.begin; region < regions.end; ++region) {
    const std::string& name = archive.regions()[region].name;
    std::error_code impossible_name;
    const bool has_plain_name = is_regular_file(original / (name + ".npy"), impossible_name) &&
                                !exists(original / exact_file_name(name));
    const Matrix exact =
        read_matrix(folder ? original / (has_plain_name ? name + ".npy" : exact_file_name(name)) : original);
    const ErrorFigures errors = measure_error(archive, region, exact, arguments.thread_count());
    comparisons.push_back({name, errors, errors.meets(archive.settings().bound)});
  }
  return comparisons;
}

Exit verify_file(const VerifyArguments& arguments) {
  if (arguments.region && !arguments.against) {
    throw InputError("--region says which region --against holds; without --against all are checked");
  }
  if (is_trace(arguments.file)) {
    if (arguments.against) {
      throw InputError("--against is for an archive; compare a trace's files after `trace unpack`");
    }
    verify_trace(arguments.file, arguments.json);
    return Exit::done;
  }
  const Archive archive = Archive::open(arguments.file);
  warn_if_unfinished(archive);
  archive.verify(arguments.thread_count());
  const auto comparisons = arguments.against ? compare(archive, arguments) : std::vector<Comparison>();
  const bool ok = std::ranges::all_of(comparisons, &Comparison::within_bound);

  if (arguments.json) {
    Json json{{"ok", ok}};
    json.update(fields::json_of(analysis::ArchiveSummary(archive)));
    for (const auto& [name, errors, within_bound] : comparisons) {
      json["regions"].push_back({{"name", name},
                                 {"within_bound", within_bound},
                                 {"nrmse", errors.nrmse},
                                 {"max_error", errors.max_error},
                                 {"abs_error", errors.abs_error},
                                 {"rel_error", errors.rel_error},
                                 {"changed_cells", errors.changed_cells},
                                 {"changed_non_finite", errors.changed_non_finite}});
    }
    print_json(json);
  } else {
    fmt::print("{}: intact; {}, {}\n", arguments.file, describe_shape(archive.ranks(), archive.steps()),
               describe_codec(archive.settings()));
    for (const auto& [name, errors, within_bound] : comparisons) {
      const bool bounded = archive.settings().bound.kind != Bound::Kind::none;
      fmt::print("{}: nrmse {:.4g}, max-error {:.4g}, abs-error {:.4g}, rel-error {:.4g}{}\n", name,
                 errors.nrmse, errors.max_error, errors.abs_error, errors.rel_error,
                 within_bound && bounded ? ": within the bound" : "");
    }
  }
  if (const auto failed = std::ranges::find(comparisons, false, &Comparison::within_bound); !ok) {
    throw Error("{} is not within the bound of {}{}", failed->region, *arguments.against,
                failed->errors.changed_non_finite > 0 ? ": they differ in which cells are finite" : "");
  }
  return Exit::done;
}

}  // namespace

Command verify_command() {
  const auto arguments = std::make_shared<VerifyArguments>();
  return {
      .name = "verify",
      .summary =
          "Decode a whole archive or trace to check it; given the original, measure an archive's error",
      .example = "wavescale verify load.wsl --against load.npy",
      .options = {{"FILE", &arguments->file, "The archive or trace: .wsl or .wst, or a folder with load.wsl"},
                  {"--against", &arguments->against,
                   "The original matrix, or a folder with REGION.npy for each region"},
                  {"--region", &arguments->region, "The region that the original is of"},
                  arguments->threads_option(),
                  json_option(arguments->json)},
      .run = [arguments] {
        arguments->file = archive_at(arguments->file);
        return verify_file(*arguments);
      }};
}

}  // namespace wavescale::cli
