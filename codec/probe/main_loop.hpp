// Finds a program's loops in the sequence of one rank's MPI calls.
//
// It looks from main() inwards. Within one function, calls in a row through the same line are a run, and a
// loop shows as a line whose runs come again and again in the same company. An inner loop's line has company
// that leaves out much of what the function does.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <wavescale/probe/call_paths.hpp>

namespace wavescale::probe {

/// A call that can wait.
struct Stop {
  static constexpr int no_peer = INT32_MIN;

  SiteId site = 0;
  /// Its own, or else that of the last request started before it. It tells a halo's directions apart.
  int peer = no_peer;
  /// Since MPI_Init.
  float seconds = 0;
  bool is_world_collective = false;

  bool is_like(const Stop& other) const { return site == other.site && peer == other.peer; }
};

/// Tells when a run through one line is a further pass through that line.
class Passes {
 public:
  enum class Rule : std::uint8_t {
    one_a_run,
    first_call_again,  ///< After some other call.
    every_call,
  };

  explicit Passes(Rule rule) : rule_(rule) {}
  bool begins_pass(const Stop& stop, bool begins_run);

 private:
  Rule rule_;
  Stop first_;
  bool left_first_ = false;
};

/// Follows the turns of one loop, call by call.
class Loop {
 public:
  /// `callers` lead to the loop's function. Each turn begins at the line `head`, and passes `marker` once.
  Loop(std::vector<FrameId> callers, FrameId head, FrameId marker, Passes::Rule rule)
      : callers_(std::move(callers)), head_(head), marker_(marker), passes_(rule) {}

  /// False for the first turn, which takes in all before it.
  bool begins_turn(const Stop& stop, const CallPaths& paths);

  bool is_past_marker() const { return passed_marker_; }

 private:
  enum class Line : std::uint8_t { unknown, outside, other, head, marker };

  Line line_of(SiteId site, const CallPaths& paths);

  std::vector<FrameId> callers_;
  FrameId head_;
  FrameId marker_;
  Passes passes_;
  std::vector<Line> lines_;
  Line last_ = Line::other;
  bool passed_marker_ = false;
};

struct Loops {
  /// The ways to read the main loop and those nested with it, the likeliest first.
  std::vector<Loop> main;
  /// Those before and after it.
  std::vector<Loop> others;
};

Loops find_loops(std::span<const Stop> stops, const CallPaths& paths);

}  // namespace wavescale::probe
