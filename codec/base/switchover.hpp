// Replaces several files of a folder in one step. Each first becomes a link, by way of the one link
// `current`, to what it was. One rename turns that to the new files, and then these take the links' places.
// So whenever the process is killed, the names lead to all of the old files or to all of the new.
#pragma once

#include <filesystem>
#include <span>

namespace wavescale {

/// The names are relative, and their folders exist in `out`. One that `staged`, a folder within `out`, lacks
/// is removed. Returns false, and changes nothing, on a file system without links. Throws
/// std::filesystem::filesystem_error.
bool switch_over(const std::filesystem::path& staged, const std::filesystem::path& out,
                 std::span<const std::filesystem::path> names);

/// Puts files in place of the links that a killed process has left, after which `staged` may be removed.
/// Throws as above.
void settle_links(const std::filesystem::path& staged, const std::filesystem::path& out);

}  // namespace wavescale
