#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <regex>

#include <nlohmann/json.hpp>

#include <wavescale/analysis/summary.hpp>
#include <wavescale/engine/event/loggp.hpp>
#include <wavescale/study/diagnosis/comparison.hpp>

namespace wavescale::diagnosis {
namespace {

/// Two runs of one program on a real machine differ by some of this, however many their steps.
constexpr double between_runs = 0.03;
/// Of the whole work. A smaller change does not matter.
constexpr double negligible = 0.002;

/// A group of regions, or one of time inside MPI.
struct Part {
  std::vector<std::string> names;
  std::size_t region = 0;
  double maxima = 0;
  double means = 0;
  /// Of the sum of the maxima.
  double deviation = 0;
  bool is_matched = false;
};

/// From the median difference between neighbours, which neither a trend nor a spike moves.
double deviation_of(std::span<const float> maxima) {
  std::vector<double> differences{0};
  for (std::size_t step = 1; step < maxima.size(); ++step) {
    differences.push_back(std::abs(maxima[step] - maxima[step - 1]));
  }
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  constexpr double median_of_difference = 0.954;  // of two normal values, in their deviations
  return *middle / median_of_difference * std::sqrt(static_cast<double>(maxima.size()));
}

std::vector<Part> work_of(const Weighed& side) {
  std::vector<Part> parts;
  for (const GroupBalance& group : side.balance.groups) {
    Part& part = parts.emplace_back(
        Part{{}, group.regions.front(), group.step_maxima, group.step_means, deviation_of(group.maxima)});
    std::ranges::transform(group.regions, std::back_inserter(part.names),
                           [&](std::size_t region) { return side.subject.archive.region(region).name; });
  }
  return parts;
}

std::vector<Part> mpi_of(const Archive& archive) {
  std::vector<Part> parts;
  for (std::size_t region = 0; region < archive.regions().size(); ++region) {
    if (const auto& [name, figures, bytes] = archive.region(region);
        analysis::kind_of(name) == analysis::RegionKind::mpi) {
      // Waiting varies far more than work does.
      parts.push_back({{name},
                       region,
                       figures.step_maxima.value(),
                       figures.step_means.value(),
                       figures.step_maxima.value() / std::sqrt(static_cast<double>(archive.steps()))});
    }
  }
  return parts;
}

/// Without what an edit elsewhere or another build changes: files, lines, offsets, and the number among
/// namesakes.
std::string without_places(const std::string& name) {
  static const std::regex place(R"( \([^()]*:\d+\)|\+0x[0-9a-f]+| #\d+$)");
  return std::regex_replace(name, place, "");
}

/// Its lines and offsets, which an edit moves but leaves in order.
std::vector<unsigned long> places_in(const std::string& name) {
  static const std::regex number(R"((?::|#|\+0x)([0-9a-f]{1,15})\b)");
  std::vector<unsigned long> places;
  for (auto found = std::sregex_iterator(name.begin(), name.end(), number); found != std::sregex_iterator();
       ++found) {
    places.push_back(std::stoul((*found)[1], nullptr, 16));
  }
  return places;
}

class Matcher {
 public:
  Matcher(std::vector<Part> a, std::vector<Part> b, bool is_measured, double least_s)
      : sides_{std::move(a), std::move(b)}, is_measured_(is_measured), least_s_(least_s) {}

  std::vector<Change> changes() && {
    match_by(without_places, /*only_if_as_many=*/true);
    match_by([](const std::string& name) { return name; }, false);
    match_by(without_places, false);
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      for (Part& part : sides_[side]) {
        if (!part.is_matched) {
          changes_.push_back(side == 0 ? change_of(&part, nullptr) : change_of(nullptr, &part));
        }
      }
    }
    std::ranges::stable_sort(changes_, std::greater(),
                             [](const Change& change) { return std::abs(change.change_s()); });
    return std::move(changes_);
  }

  Change change_of(const Part* a, const Part* b) const {
    const Part none{{""}};
    const Part& before = a != nullptr ? *a : none;
    const Part& after = b != nullptr ? *b : none;
    Change change{.name = (a != nullptr ? before : after).names.front(),
                  .a_s = before.maxima,
                  .b_s = after.maxima,
                  .a_mean_s = before.means,
                  .b_mean_s = after.means,
                  .a_balance = before.means / before.maxima,
                  .b_balance = after.means / after.maxima,
                  .in_a = a != nullptr ? std::optional(a->region) : std::nullopt,
                  .in_b = b != nullptr ? std::optional(b->region) : std::nullopt};
    if (a != nullptr && b != nullptr && after.names.front() != change.name) {
      change.b_name = after.names.front();
    }
    change.noise_s = std::max({2 * std::hypot(before.deviation, after.deviation),
                               is_measured_ ? between_runs * std::max(change.a_s, change.b_s) : 0, least_s_});
    change.within_noise = std::abs(change.change_s()) <= change.noise_s;
    return change;
  }

 private:
  /// Those with one key pair up in the order of their lines if there are as many, and else by their size.
  void match_by(const std::function<std::string(const std::string&)>& key_of, bool only_if_as_many) {
    std::map<std::string, std::array<std::vector<Part*>, 2>> by_key;
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      for (Part& part : sides_[side]) {
        for (const std::string& name : part.names) {
          if (std::vector<Part*>& parts = by_key[key_of(name)].at(side);
              parts.empty() || parts.back() != &part) {
            parts.push_back(&part);
          }
        }
      }
    }
    for (auto& [key, both] : by_key) {
      std::ranges::for_each(
          both, [](std::vector<Part*>& parts) { std::erase_if(parts, std::mem_fn(&Part::is_matched)); });
      const bool as_many = both[0].size() == both[1].size();
      for (std::vector<Part*>& parts : both) {
        std::ranges::stable_sort(parts, {}, [&](const Part* part) {
          return std::pair(as_many ? 0 : -part->maxima, places_in(part->names.front()));
        });
      }
      for (std::size_t at = 0; at < std::min(both[0].size(), both[1].size()) && (as_many || !only_if_as_many);
           ++at) {
        both[0][at]->is_matched = both[1][at]->is_matched = true;
        changes_.push_back(change_of(both[0][at], both[1][at]));
      }
    }
  }

  std::array<std::vector<Part>, 2> sides_;
  bool is_measured_;
  double least_s_;
  std::vector<Change> changes_;
};

Part whole_of(const Balance& balance) {
  const Program& program = balance.program;
  return {{whole_work_name},
          0,
          program.step_maxima,
          program.step_maxima - program.time_lost,
          deviation_of(balance.maxima)};
}

Side side_of(const Subject& subject) {
  return {subject.folder.string(), subject.archive.ranks(), subject.archive.steps(), subject.run_s};
}

void check_comparable(const Weighed& a, const Weighed& b) {
  for (const Weighed* side : {&a, &b}) {
    if (side->balance.groups.empty()) {
      throw InputError("{} has no region of work, or one with negative loads", side->subject.folder.string());
    }
  }
  if (a.subject.recording && b.subject.recording && a.subject.has_cpu_time() != b.subject.has_cpu_time()) {
    throw InputError("one recording has CPU time and the other wall time; record both with the same --clock");
  }
}

}  // namespace

Comparison compare(const Weighed& a, const Weighed& b, const std::optional<platform::Platform>& platform) {
  check_comparable(a, b);
  Comparison comparison{.a = side_of(a.subject), .b = side_of(b.subject)};
  const bool is_measured = a.subject.is_measured() || b.subject.is_measured();
  const double least_s = negligible * std::max(a.balance.program.step_maxima, b.balance.program.step_maxima);
  Matcher work(work_of(a), work_of(b), is_measured, least_s);
  const Part before = whole_of(a.balance);
  const Part after = whole_of(b.balance);
  comparison.program = work.change_of(&before, &after);
  comparison.regions = std::move(work).changes();
  comparison.inside_mpi =
      Matcher(mpi_of(a.subject.archive), mpi_of(b.subject.archive), is_measured, least_s).changes();
  if (a.subject.trace && b.subject.trace) {
    comparison.network = platform ? platform->name : "ideal";
    comparison.a.replay_s = replay_time(a.subject, platform);
    comparison.b.replay_s = replay_time(b.subject, platform);
  } else if (platform) {
    throw InputError("--platform is for replaying both, and {} has no trace",
                     (a.subject.trace ? b : a).subject.folder.string());
  }
  if (comparison.a.steps != comparison.b.steps) {
    comparison.notes.push_back(
        fmt::format("A has {} steps and B {}; if they did the same work, the one with longer steps hides "
                    "more of its imbalance",
                    comparison.a.steps, comparison.b.steps));
  }
  for (const auto& [letter, side] : {std::pair('A', &a), {'B', &b}}) {
    for (const std::string& note : side->subject.notes) {
      comparison.notes.push_back(fmt::format("in {}, {}", letter, note));
    }
  }
  return comparison;
}

void use_one_engine(Subject& a, Subject& b, const run::Context& context) {
  if (!a.run || !b.run || !a.run->machine || !b.run->machine || a.run->engine == b.run->engine) {
    return;
  }
  Subject& on_smpi = a.run->engine == run::EngineKind::smpi ? a : b;
  try {
    Json config = *on_smpi.run->config;
    config["engine"] = "loggp";
    config.erase("eager_sends");
    const run::Request request = run::read_request(config, "", context);
    const platform::Machine machine(request.platform, request.workload->ranks(), request.placement);
    LoadLog log = request.new_log();
    on_smpi.run_s = std::ranges::max(engine::LogGpEngine(machine, request.engine.network)
                                         .run([&](Comm& comm) { return request.workload->run(comm, log); })
                                         .finish_s);
    on_smpi.notes.emplace_back("the run's time was simulated again on loggp, the other's engine");
  } catch (const InputError& error) {
    a.run_s = b.run_s = NAN;
    on_smpi.notes.push_back(fmt::format(
        "the run was on smpi and the other on loggp, so their times are left out; it cannot be run again: {}",
        error.what()));
  }
}

}  // namespace wavescale::diagnosis
