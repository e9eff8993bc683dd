// Labels one rank's computing and calls. A region that lies between two calls is known only at its end, so
// labels follow their events.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <wavescale/trace/label.hpp>
#include <wavescale/trace/sequitur.hpp>

namespace wavescale::trace {

struct Trace;

class Labeller {
 public:
  /// Stands for the region that `close` will name.
  static constexpr NameId open_region = most_names;

  /// The same text gives the same number. Throws Error past `most_names`.
  NameId name(std::string_view text);

  /// So much of the next event's computing was in this region.
  void split(NameId region, std::uint64_t ns);
  /// Names the call site of the events since it was last called, and the region of the rest of their
  /// computing.
  void locate(NameId call_site, NameId region);
  void close(NameId region);

  /// So far, in all.
  std::uint64_t pieces() const { return pieces_; }
  /// Later pieces are not added to earlier ones of their region, as they must not be across steps.
  void seal() { sealed_ = splits_.size(); }
  /// The next step is so many pieces long. The last one takes all that are left.
  void add_step(std::uint64_t pieces);
  /// After the pieces so far.
  void end_step();

 private:
  friend class Recorder;

  struct Pending {
    Label label;
    std::uint64_t repeats = 1;
  };

  bool has_splits() const { return !splits_.empty(); }
  /// Returns the times of all its pieces but the last.
  std::vector<std::uint64_t> add_event();
  void pass_on();
  /// The trace is of this rank alone.
  void store(Trace& trace) &&;

  std::map<std::string, NameId, std::less<>> names_{{"", 0}};
  std::vector<Piece> splits_;
  std::size_t sealed_ = 0;
  std::uint64_t pieces_ = 0;
  std::vector<Pending> pending_;
  /// How many of those have their call site.
  std::size_t located_ = 0;
  bool has_open_ = false;
  Sequitur labels_;
  Sequitur step_lengths_;
  std::uint32_t steps_ = 0;
  std::uint64_t pieces_in_steps_ = 0;
};

}  // namespace wavescale::trace
