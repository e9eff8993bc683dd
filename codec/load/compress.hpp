// The serial encoder, whose archives `Archive` reads:
//
//     const MatrixView seconds(values.data(), ranks, steps);
//     StagedFile file("load.wsl");  // of <wavescale/base/files.hpp>
//     file.append(compress(seconds, {.bound = {Bound::Kind::nrmse, 1e-3}}));
//     file.commit();
#pragma once

#include <span>
#include <string>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/matrix.hpp>
#include <wavescale/load/settings.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale {

struct NamedMatrix {
  std::string name;
  MatrixView values;
};

/// The name of the region of a matrix that comes without one.
inline constexpr const char* default_region_name = "compute";

/// A whole .wsl archive of regions that have one shape. The bytes do not depend on `threads`, where 0 means
/// one for each core. Adds what it did to `work`, if given. Throws InputError.
Bytes compress(std::span<const NamedMatrix> regions, const Settings& settings, unsigned threads = 1,
               Work* work = nullptr);

Bytes compress(MatrixView matrix, const Settings& settings, unsigned threads = 1, Work* work = nullptr);

}  // namespace wavescale
