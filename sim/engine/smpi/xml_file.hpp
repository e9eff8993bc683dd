// What stands between a user's XML and SimGrid, which would obey the file's settings and aborts on its
// faults.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace wavescale::engine {

/// The file with only its hosts, links and routes. Throws InputError for what neither engine models.
std::string plain_platform(const std::filesystem::path& file);

/// Tries the job in a child process. Throws InputError, with SimGrid's last words, if that aborts.
void try_on_simgrid(const std::function<void()>& job);

}  // namespace wavescale::engine
