// A program that tunes its own all-to-all and allreduce, and checks their data in every iteration:
//
//     mpirun -n 4 wavescale-tune-example [local | barrier | timer | enhanced_timer]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>

#include <wavescale/comm/mpi_comm.hpp>
#include <wavescale/tune/tuner.hpp>

using namespace wavescale;

namespace {

constexpr std::size_t block = 512;  // doubles for each rank
constexpr int iterations_after_search = 50;

enum Tuned : std::uint8_t { transpose, sum };

/// The MPI library's own choice takes part too, so that tuning cannot do much worse than not tuning.
Task<> mpi_alltoall(CollectiveCall call) {
  const auto bytes = static_cast<int>(call.block_bytes());
  MPI_Alltoall(call.source.data, bytes, MPI_BYTE, call.result.data, bytes, MPI_BYTE, MPI_COMM_WORLD);
  co_return;
}

void print_estimates(const Tuner& tuner, std::span<const Candidates> candidates) {
  for (std::size_t combination = 0; combination < count_combinations(candidates); ++combination) {
    fmt::print("{:12} {:19} {:9.1f} us\n",
               candidates[transpose][candidate_in(candidates, combination, transpose)].name,
               candidates[sum][candidate_in(candidates, combination, sum)].name,
               1e6 * tuner.estimate(combination));
  }
}

bool solve(MPI_Comm communicator, Technique technique) {
  MpiComm comm(communicator);
  std::vector candidates{usual_candidates(CollectiveKind::alltoall),
                         usual_candidates(CollectiveKind::allreduce)};
  candidates[transpose].push_back({"mpi", mpi_alltoall});
  const TunerSettings settings{.technique = technique, .iterations = 10};
  Tuner tuner(comm, candidates, settings);

  const auto ranks = static_cast<std::size_t>(comm.size());
  const std::size_t first = static_cast<std::size_t>(comm.rank()) * block;
  std::vector<double> mine(ranks * block);
  std::vector<double> transposed(mine.size());
  bool right = true;
  const std::int64_t search = search_iterations(candidates, settings);
  for (std::int64_t iteration = 0; iteration < search + iterations_after_search; ++iteration) {
    tuner.begin().result();
    std::iota(mine.begin(), mine.end(), static_cast<double>(iteration + comm.rank()));
    tuner
        .run(transpose, CollectiveCall::alltoall(comm, Outgoing::of(std::span(mine)),
                                                 Incoming::of(std::span(transposed))))
        .result();
    double wrong = 0;
    for (std::size_t index = 0; index < transposed.size(); ++index) {
      const std::size_t sent = static_cast<std::size_t>(iteration) + index / block + first + index % block;
      wrong += transposed[index] == static_cast<double>(sent) ? 0 : 1;
    }
    std::array totals{wrong, 1.0};
    tuner.run(sum, CollectiveCall::allreduce(comm, std::span<double>(totals), std::plus())).result();
    right = right && totals[0] == 0 && totals[1] == comm.size();
    tuner.end().result();
  }

  if (comm.rank() == 0) {
    print_estimates(tuner, candidates);
  }
  fmt::print("rank {} chose {} and {} after {} iterations; its data were {}\n", comm.rank(),
             tuner.algorithm(transpose).name, tuner.algorithm(sum).name, search, right ? "right" : "WRONG");
  return right;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view asked = argc > 1 ? argv[1] : "enhanced_timer";
  const auto* const technique =
      std::ranges::find(techniques, asked, [](Technique one) { return name_of(one); });
  if (argc > 2 || technique == techniques.end()) {
    std::fputs("usage: mpirun -n N wavescale-tune-example [local | barrier | timer | enhanced_timer]\n",
               stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm communicator =
      MPI_COMM_NULL;  // of its own, so that the tuner's messages meet none of the program's
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  const bool right = solve(communicator, *technique);
  MPI_Comm_free(&communicator);
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
