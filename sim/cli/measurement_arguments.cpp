
#include <wavescale/base/text.hpp>
#include <wavescale/cli/measurement_arguments.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/calibration/allocations.hpp>

namespace wavescale::cli {

std::vector<Option> MeasurementArguments::options() {
  return {
      {"--ranks-per-node", &ranks_per_node,
       "Of the jobs, where a file does not say; by default a pair is on two nodes"},
      {"--ranks", &ranks, "Of the job, for OSU's collectives, which do not print it"},
      {"--timing", &timing,
       "Of a CSV's collectives: max, as in IMB and by default; mean, as in OSU; or loop"},
      {"--allocations", &allocations, "A table of the nodes that each job had; by default it has the first"},
      {"--shape", &shapes, "Of the torus that the job of so many nodes had, such as 64x64; may be repeated"}};
}

calibration::Measurements MeasurementArguments::read(std::optional<int> platform_ranks_per_node) const {
  check_range("--ranks-per-node", ranks_per_node, 1, 65536);
  check_range("--ranks", ranks, 2, platform::max_ranks);
  calibration::JobLayout layout{
      .ranks_per_node = ranks_per_node, .ranks = ranks, .platform_ranks_per_node = platform_ranks_per_node};
  if (timing) {
    layout.timing = calibration::timing_named("--timing", lower_case(*timing));
  }
  calibration::Measurements measurements = calibration::read_measurements(files, layout);
  if (allocations) {
    calibration::allocate_nodes(measurements, *allocations);
  }
  for (const std::string& shape : shapes) {
    calibration::allocate_shape(measurements, shape);
  }
  return measurements;
}

}  // namespace wavescale::cli
