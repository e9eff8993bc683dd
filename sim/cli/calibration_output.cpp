#include <cmath>

#include <nlohmann/json.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/calibration/calibration.hpp>
#include <wavescale/calibration/protocol_fit.hpp>
#include <wavescale/cli/calibration_output.hpp>
#include <wavescale/cli/printing.hpp>
#include <wavescale/comm/collectives.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/wording.hpp>

namespace wavescale::cli {
namespace {

Json parameters_json(const MeasuredParameters& found) {
  const std::array values{found.latency,     found.send_overhead, found.receive_overhead, found.send_gap,
                          found.receive_gap, found.byte_gap,      found.byte_overhead,    found.eager_limit};
  Json json;
  for (const ParameterName& names : parameter_names) {
    json[std::string(names.name)] = values.at(static_cast<std::size_t>(names.parameter));
  }
  return json;
}

std::string in_words(double seconds) {
  return std::isfinite(seconds) ? as_time(as_measured(seconds)) : "unknown";
}

void print_parameters(const Json& parameters) {
  fmt::print("Measured for short messages; a gap below its overhead shows as that overhead:\n");
  for (const ParameterName& names : parameter_names) {
    const double value = parameters[std::string(names.name)];
    fmt::print("  {:<4}{:<17} {}\n", names.symbol, names.name,
               names.parameter == Parameter::eager_limit ? fmt::format("{} bytes", value) : in_words(value));
  }
  fmt::print("\n");
}

void print_fit(const Json& platform, const FitErrors& errors) {
  constexpr std::string_view row = "  {:>10} {:>10} {:>10} {:>10} {:>10} {:>10} {:>11}\n";
  fmt::print("Fitted, with an eager limit of {} bytes:\n", platform["mpi"]["eager_limit"].dump());
  fmt::print(row, "from bytes", "L", "o_s", "o_r", "g", "O", "1/G");
  const Json& links = platform["topology"];
  for (const Json& protocol : platform["mpi"]["protocols"]) {
    fmt::print(row, protocol["from"].dump(),
               as_time(2 * links["latency"].get<double>() * protocol["latency_factor"].get<double>()),
               as_time(protocol["send_overhead"]), as_time(protocol["receive_overhead"]),
               as_time(protocol["send_gap"]), as_time(protocol["byte_overhead"]),
               format_quantity(links["bandwidth"].get<double>() * protocol["bandwidth_factor"].get<double>(),
                               Dimension::bandwidth));
  }
  fmt::print(
      "\nSimulated on this fit, the round trips are off by {:.1f}% in the median and {:.1f}% at worst.\n",
      100 * errors.median, 100 * errors.worst);
}

Json trips_json(const RoundTrips& row) {
  return {{"single_s", row.single}, {"burst_s", row.burst}, {"spaced_s", row.spaced}};
}

}  // namespace

Task<Measured> run_benchmarks(Comm& comm, int repeats) {
  const MeasuredParameters parameters = co_await measure_parameters(comm, envelope_bytes, repeats);
  Measured measured{.parameters = parameters};
  measured.round_trips =
      co_await measure_round_trips(comm, static_cast<std::uint64_t>(parameters.eager_limit), repeats);
  co_return measured;
}

std::vector<Option> CalibrationOutput::options() {
  return {{"--out", &out, "The platform file to write"}, json_option(json)};
}

void CalibrationOutput::conclude(const Measured& measured) const {
  const std::vector<RoundTrips>& rows = measured.round_trips;
  const std::uint64_t eager_limit = measured.parameters
                                        ? static_cast<std::uint64_t>(measured.parameters->eager_limit)
                                        : infer_eager_limit(rows);
  Json platform = fit_platform(
      rows, eager_limit, std::filesystem::path(out.value_or("calibrated")).stem().string(), measured.source);
  if (measured.here) {
    add_codec_costs(platform);
  }
  const std::vector<RoundTrips> simulated = simulate_round_trips(platform, rows);
  const FitErrors errors = errors_of(simulated, rows);
  if (out) {
    write_text(*out, to_text(platform));
  }
  Json result{{"median_error", errors.median}, {"worst_error", errors.worst}, {"platform", platform}};
  if (measured.parameters) {
    result["measured"] = parameters_json(*measured.parameters);
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    result["round_trips"].push_back({{"bytes", rows[row].bytes},
                                     {"count", rows[row].count},
                                     {"measured", trips_json(rows[row])},
                                     {"simulated", trips_json(simulated[row])}});
  }
  if (json) {
    print_json(result);
    return;
  }
  if (measured.parameters) {
    print_parameters(result["measured"]);
  }
  print_fit(platform, errors);
  fmt::print("{}\n", out ? fmt::format("Wrote {}", *out) : "--out FILE writes the platform.");
}

}  // namespace wavescale::cli
