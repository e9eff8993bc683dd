// SimGrid's time-independent traces: an index that lists one file of lines for each rank.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

#include <wavescale/base/staged_folder.hpp>
#include <wavescale/trace/trace.hpp>

namespace wavescale::trace {

/// Also takes one file with the lines of all ranks, listed or by itself. Keeps every byte of the rank files.
/// A line that it cannot interpret becomes a `Call::unrecorded`. Throws InputError for files that are no
/// trace.
Trace read_text_trace(const std::filesystem::path& index);

/// One rank's file, as a part for a `Merger`. `name` is for messages.
Trace read_rank_text(std::istream& in, std::string_view name, int rank, int ranks);

/// Takes a file's content in pieces.
using TextSink = std::function<void(std::string_view)>;

/// Gives back a rank's file of a trace that was read from text.
void write_rank_text(const Trace& trace, int rank, const TextSink& sink);

/// Writes `index.txt` and, through `write_rank`, the files that it lists. A failure leaves the folder's
/// earlier trace as it was.
void write_text_folder(const std::filesystem::path& folder, int ranks,
                       const std::function<void(int rank, const TextSink&)>& write_rank);
void write_text_folder(StagedFolder& files, int ranks,
                       const std::function<void(int rank, const TextSink&)>& write_rank);

/// Such as `rank 3, line 12: "3 Startall"`, for a line of a text trace that is an event.
std::string quote_line(const Trace& trace, int rank, std::uint64_t line);
/// The same for the first event whose site is of that kind; empty if there is none.
std::string quote_first_line(const Trace& trace, const std::function<bool(const Site&)>& is_wanted);

}  // namespace wavescale::trace
