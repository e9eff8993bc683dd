#include <memory>

#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/cli/archive_common.hpp>
#include <wavescale/cli/commands.hpp>
#include <wavescale/cli/isolated.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/load/matrix_file.hpp>

namespace wavescale::cli {
namespace {

struct DecompressArguments : ArchiveOptions {
  std::string input;
  std::string output;
  std::optional<std::string> region;
  std::optional<std::string> ranks;
  std::optional<std::string> steps;
  std::optional<std::int64_t> level;
};

Exit decompress_file(const DecompressArguments& arguments) {
  const unsigned threads = arguments.thread_count();
  const std::int64_t level = arguments.level.value_or(0);
  check_range("--level", level, 0, max_level);
  refuse_overwriting(arguments.input, arguments.output);
  const Archive archive = Archive::open(arguments.input);
  const std::size_t region = choose_region(archive, arguments.region);
  const Selection selection{parse_interval(arguments.ranks, archive.ranks(), "--ranks"),
                            parse_interval(arguments.steps, archive.steps(), "--steps"),
                            static_cast<int>(level)};
  const TileShape shape = archive.shape_of(selection);
  MatrixWriter output(arguments.output, shape.ranks, shape.steps);
  archive.stream(
      region, selection, [&](std::size_t /*first_row*/, MatrixView rows) { output.append(rows); }, threads);
  output.commit();

  const std::string& name = archive.regions()[region].name;
  if (arguments.json) {
    print_json({{"region", name}, {"ranks", shape.ranks}, {"steps", shape.steps}, {"level", level}});
  } else {
    fmt::print("{}: {} of {}{}\n", arguments.output,
               describe_shape(selection.ranks->size(), selection.steps->size()), name,
               level == 0 ? "" : fmt::format(", averaged to {} x {}", shape.ranks, shape.steps));
  }
  return Exit::done;
}

}  // namespace

Command decompress_command() {
  const auto arguments = std::make_shared<DecompressArguments>();
  return {.name = "decompress",
          .summary = "Decode a region of a load archive, or a window or an overview of it",
          .example = "wavescale decompress load.wsl corner.csv --ranks 0:64 --steps 100:200",
          .options = {{"IN", &arguments->input, "The archive: .wsl, or a folder with load.wsl"},
                      {"OUT", &arguments->output, "The matrix to write: .npy or .csv"},
                      {"--region", &arguments->region, "Which region, if there are several"},
                      {"--ranks", &arguments->ranks, "A:B, from rank A up to but not including B"},
                      {"--steps", &arguments->steps, "A:B, from step A up to but not including B"},
                      {"--level", &arguments->level, "K, to average over boxes of 2^K ranks by 2^K steps"},
                      arguments->threads_option(),
                      json_option(arguments->json)},
          .run = [arguments] {
            arguments->input = archive_at(arguments->input);
            return isolated([&] { return decompress_file(*arguments); }, {arguments->output});
          }};
}

}  // namespace wavescale::cli
