// Gives a rank's trace the regions, call sites and steps of its recording. Until rank 0 has named them, a
// label holds their keys.
#pragma once

#include <wavescale/probe/catalogue.hpp>
#include <wavescale/trace/labeller.hpp>

namespace wavescale::probe {

class TraceLabels {
 public:
  /// Borrows both.
  TraceLabels(trace::Labeller& labeller, Effort& effort) : labeller_(&labeller), effort_(&effort) {}

  // Each comes before the effort model hears of the same call or mark.
  void on_call(const Timeline& thread, SiteId site, double wall);
  /// `seconds` is the computing since the last call or mark.
  void on_mark(const Timeline& thread, double seconds, double wall);
  /// The automatic region has ended, and so may the step.
  void close(RegionId region);

  void cut_into_steps(std::span<const double> pieces_by_step);
  /// At rank 0, for the whole trace.
  static void name_all(trace::Trace& trace, Catalogue& catalogue);

 private:
  trace::NameId name_of_region(RegionId region);
  trace::NameId region_of(const Timeline& thread);
  void count_pieces(double wall);

  trace::Labeller* labeller_;
  Effort* effort_;
  /// By their numbers; 0 until first used.
  std::vector<trace::NameId> regions_;
  std::vector<trace::NameId> sites_;
  std::uint64_t counted_ = 0;
};

}  // namespace wavescale::probe
