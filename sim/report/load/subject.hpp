#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <wavescale/load/archive.hpp>
#include <wavescale/report/fields.hpp>

namespace wavescale::report {

enum class Origin : std::uint8_t { archive, run, recording };

/// Only work can be out of balance: time inside MPI is mostly the wait for it, and a counter may explain it.
enum class RegionKind : std::uint8_t { work, counter, mpi };

RegionKind kind_of(std::string_view region);

/// An archive, and what the files beside it say.
struct Subject {
  Archive archive;
  Origin origin = Origin::archive;
  std::filesystem::path folder;
  /// Of result.json or record.json.
  Fields fields;
  /// Their `regions`, by name.
  std::map<std::string, Fields, std::less<>> regions;
  std::vector<std::string> notes;

  /// An archive stores no unit, so it is known only from who wrote it.
  Unit unit_of(std::string_view region) const;
  /// A figure that those files give for a region.
  std::optional<double> figure_of(std::string_view region, std::string_view key) const;
};

/// Throws InputError.
Subject read_subject(const std::filesystem::path& source);

}  // namespace wavescale::report
