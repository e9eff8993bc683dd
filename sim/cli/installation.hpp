// Where wavescale's own files are, in a build folder or under a prefix, which may have been moved.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace wavescale::cli {

/// One of wavescale's programs, such as "wavescale" itself. It may not have been built.
std::filesystem::path program_path(std::string_view name);

/// The library to preload for "openmpi" or "mpich". Throws Error.
std::filesystem::path find_probe();

/// What the source has in configs/.
std::filesystem::path examples_folder();

/// The configs in it that a command can run, in order.
std::vector<std::filesystem::path> example_configs();

/// The file that the user named. Where there is none, "amr-bgl" and "configs/runs/amr-bgl.json" both stand
/// for that example, and standard error says so. Throws InputError for a name close to an example's.
std::filesystem::path find_config(const std::string& name);

/// Replaces this process. `words` begin with the program's name. It returns only to say why it could not.
std::error_code become(const std::filesystem::path& program, std::vector<std::string> words);

}  // namespace wavescale::cli
