// What changed from one recording, run or archive to another.
#pragma once

#include <wavescale/run/request.hpp>
#include <wavescale/study/diagnosis/diagnosis.hpp>

namespace wavescale::diagnosis {

struct Change {
  std::string name;
  std::optional<std::string> b_name;
  double a_s = 0;
  double b_s = 0;
  double a_mean_s = 0;
  double b_mean_s = 0;
  double a_balance = NAN;
  double b_balance = NAN;
  double noise_s = 0;
  bool within_noise = false;

  /// Its first region in each archive.
  std::optional<std::size_t> in_a;
  std::optional<std::size_t> in_b;

  double change_s() const { return b_s - a_s; }

  Fields fields() {
    return {{"name", name, "In A, or else in B"},
            {"b_name", b_name, "In B, where it has another, as when its lines have moved"},
            {"a_s", a_s, "The sum of the steps' maxima in A; 0 if A lacks it", Unit::seconds},
            {"b_s", b_s, "The same in B", Unit::seconds},
            {"a_mean_s", a_mean_s, "The sum of the steps' means in A", Unit::seconds},
            {"b_mean_s", b_mean_s, "The same in B", Unit::seconds},
            {"a_balance", a_balance, "The second over the first in A"},
            {"b_balance", b_balance, "The same in B"},
            {"noise_s", noise_s, "A smaller change in the maxima may be chance", Unit::seconds},
            {"within_noise", within_noise, "Whether this one is"}};
  }
};

struct Side {
  std::string source;
  std::size_t ranks = 0;
  std::size_t steps = 0;
  double run_s = NAN;
  std::optional<double> replay_s;

  Fields fields() {
    return {{"source", source, "As it was named"},
            {"ranks", ranks, "Rows"},
            {"steps", steps, "Columns"},
            {"run_s", run_s, "How long it ran, if that is known on the clock of its loads", Unit::seconds},
            {"replay_s", replay_s, "If both have a trace: its time on `network`, on the event engine",
             Unit::seconds}};
  }
};

struct Comparison {
  int schema = 1;
  Side a;
  Side b;
  std::optional<std::string> network;
  Change program;
  std::vector<Change> regions;
  std::vector<Change> inside_mpi;
  std::vector<std::string> notes;

  Fields fields() {
    return {{"schema", schema, "The version of this format"},
            {"a", a, "The first"},
            {"b", b, "The second"},
            {"network", network, "`ideal`, or the platform on which both were replayed"},
            {"program", program, "The ranks' whole work"},
            {"regions", regions, "Of work, the largest change first"},
            {"inside_mpi", inside_mpi, "Likewise. It is mostly waiting"},
            {"notes", notes, "What to know before quoting the figures"}};
  }
};

struct Weighed {
  Subject subject;
  Balance balance;
};

/// Throws InputError for loads that cannot be compared.
Comparison compare(const Weighed& a, const Weighed& b, const std::optional<platform::Platform>& platform);

/// Where two simulated runs had different engines, it simulates the workload of SMPI's again on the event
/// engine.
void use_one_engine(Subject& a, Subject& b, const run::Context& context);

}  // namespace wavescale::diagnosis
