#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include <wavescale/engine/loggp/loggp.hpp>
#include <wavescale/platform/machine.hpp>
#include <wavescale/study/efficiency.hpp>

namespace wavescale {

Efficiency efficiency_of(std::span<const double> useful_s, double ideal_s, double real_s) {
  return {std::reduce(useful_s.begin(), useful_s.end()) / static_cast<double>(useful_s.size()),
          std::ranges::max(useful_s), ideal_s, real_s};
}

Json efficiency_json(const Efficiency& efficiency) {
  const auto& [mean_useful, most_useful, ideal, real] = efficiency;
  const auto ratio = [computes = most_useful > 0 && ideal > 0](double part, double whole) {
    return computes ? Json(part / whole) : Json();
  };
  return {{"parallel", ratio(mean_useful, real)},
          {"load_balance", ratio(mean_useful, most_useful)},
          {"communication", ratio(most_useful, real)},
          {"serialisation", ratio(most_useful, ideal)},
          {"transfer", ratio(ideal, real)},
          {"mean_useful_s", mean_useful},
          {"most_useful_s", most_useful},
          {"ideal_s", ratio(ideal, 1)}};
}

double time_on_ideal_network(std::uint64_t eager_limit, int ranks, const RankProgram& program) {
  // One node whose memory costs nothing.
  Platform ideal = read_platform("cluster", "");
  ideal.node.ranks = ranks;
  ideal.node.memory = LinkCost();
  ideal.mpi = {.eager_limit = eager_limit};
  return std::ranges::max(
      simulate_loggp(Machine(std::move(ideal), ranks), {.contention = false}, program).finish_s);
}

}  // namespace wavescale
