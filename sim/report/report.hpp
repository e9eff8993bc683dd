// The page for a run, a recording, a sweep or a bare archive:
//
//     write_report("out/amr", "out/amr/report.html");
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <wavescale/options/options.hpp>

namespace wavescale {

/// `source` is a .wsl file, or a folder with load.wsl or sweep.json. The page is replaced in one step, and its
/// bytes depend neither on the source's path nor on a result's `host`. Throws InputError.
void write_report(const std::filesystem::path& source, const std::filesystem::path& page);

/// Reads the `charts` of a sweep file, if it has any. Throws InputError for a mistake in them, such as a key
/// that is not among the `columns` that the sweep's table will have.
void check_charts(const Options& sweep_file, std::span<const std::string> columns);

}  // namespace wavescale
