// Timelines in Chrome's trace-event JSON, which Perfetto and chrome://tracing draw: a row for each rank.
#pragma once

#include <array>
#include <filesystem>
#include <limits>
#include <map>
#include <string>

#include <wavescale/base/files.hpp>
#include <wavescale/base/matrix.hpp>
#include <wavescale/workloads/replay/replay.hpp>

namespace wavescale::trace_formats {

/// What overlaps it is kept whole.
struct Window {
  Interval ranks;
  double from_s = 0;
  double to_s = std::numeric_limits<double>::infinity();
};

class ChromeWriter {
 public:
  ChromeWriter(const std::filesystem::path& file, Window window);

  /// With the times that were recorded. It reads only the window's ranks, and each no further than its end.
  void add_recorded(const trace::Trace& trace);
  /// One rank's program, which adds its calls with the times that they have in the replay.
  Task<> add_replayed(Comm& comm, replay::Replay& replay);

  /// Returns how many slices there are.
  std::uint64_t commit();

 private:
  class Timekeeper;

  /// The messages of one rank, numbered on each channel so that both ends get one name.
  struct Messages {
    /// By communicator, sender, receiver and tag, and whether this is the receiving end.
    std::map<std::array<std::int64_t, 5>, std::uint64_t> counts;
    /// Of receives that have been posted.
    std::map<trace::RequestId, std::string> awaited;
  };

  void add_computing(int rank, const trace::Trace& trace, trace::NameId region, double began_s,
                     double ended_s);
  void add_arrows(const trace::Reader& reader, Messages& messages, double began_s, double ended_s);
  void add_arrow_end(int rank, char phase, const std::string& id, double at_s);
  bool is_in_window(int rank, double began_s, double ended_s) const;
  const std::string& quoted_name(const trace::Trace& trace, trace::NameId id);
  void pass_on_text();
  void add_call(const trace::Trace& trace, const trace::Reader& reader, double began_s, double ended_s);
  void add_slice(int rank, std::string_view name, std::string_view category, std::string_view arguments,
                 double began_s, double ended_s);

  StagedFile file_;
  Window window_;
  std::string text_;
  /// Of the trace's, as JSON.
  std::map<trace::NameId, std::string> names_;
  std::uint64_t slices_ = 0;
};

}  // namespace wavescale::trace_formats
