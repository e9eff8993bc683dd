// What is known of a case lies in its folder alone, so any number of sweeps and shards can work on one output
// folder, and any of them can be killed. A result is published with the digest of its inputs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <wavescale/base/staged_folder.hpp>
#include <wavescale/run/result.hpp>
#include <wavescale/study/sweep/forecast.hpp>

namespace wavescale::sweep {

struct Failure {
  std::string message;
  /// For a shell.
  std::string rerun;
  /// Of the launcher's job in which it happened, if any.
  std::string launch;
  int schema = 1;

  Fields fields() { return {{"schema", schema}, {"message", message}, {"rerun", rerun}, {"launch", launch}}; }
};

class CaseFolder {
 public:
  CaseFolder(const std::filesystem::path& out, const Case& one, const Forecast& forecast)
      : path_(out / "cases" / one.id), inputs_(forecast.inputs + '\n') {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path log() const { return path_ / "log.txt"; }

  /// Nothing unless the case has finished, on today's inputs and model, and still has its files.
  std::optional<run::Result> result() const;
  std::optional<Failure> failure() const;

  /// Of a run that is whole in there.
  void publish(const StagedFolder& staged) const;
  void record(const Failure& failure) const;
  void forget_failure() const;

 private:
  std::filesystem::path path_;
  std::string inputs_;
};

/// A checked sweep, and where its results go.
struct SweepFolder {
  Sweep sweep;
  Forecasts forecasts;
  std::filesystem::path out;

  CaseFolder of_case(std::size_t index) const { return {out, sweep.cases[index], forecasts.cases[index]}; }
};

}  // namespace wavescale::sweep
