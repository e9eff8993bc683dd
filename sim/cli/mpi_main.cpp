// wavescale-mpi: one run on real MPI. Rank 0 checks the arguments first, so that a mistake is reported once.
#include <climits>

#include <nlohmann/json.hpp>

#include <wavescale/cli/run_arguments.hpp>
#include <wavescale/comm/mpi_comm.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale::cli {
namespace {

/// Rank 0 names the folder that all write in, or none to give up.
std::string share_folder(std::string folder = "") {
  folder.resize(PATH_MAX);
  MPI_Bcast(folder.data(), PATH_MAX, MPI_CHAR, 0, MPI_COMM_WORLD);
  return folder.substr(0, folder.find('\0'));
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string_view(",\n\0", 3)));
}

/// Whole at rank 0. Only checking the archive needs it.
struct Collected {
  LoadLog loads;
  RunTimes times;
  std::uint64_t messages = 0;
};

template <typename Times>
void take_latest(std::span<const Times> mine, Times* at_root) {
  MPI_Reduce(mine.data(), at_root, static_cast<int>(mine.size_bytes() / sizeof(double)), MPI_DOUBLE, MPI_MAX,
             0, MPI_COMM_WORLD);
}

Collected run_and_collect(MpiComm& comm, const RunConfig& config, const std::filesystem::path& staging,
                          Progress& progress) {
  const auto rank = static_cast<std::size_t>(comm.rank());
  Experiment experiment(config, {rank, rank + 1}, staging, progress);
  experiment.run_rank(comm).result();

  const std::span<double> mine = experiment.log().loads_of(comm.rank());
  const std::size_t regions = config.workload->regions().size();
  Collected all{
      LoadLog({0, rank == 0 ? static_cast<std::size_t>(comm.size()) : 1}, regions, mine.size() / regions),
      experiment.times()};
  const auto count = static_cast<int>(mine.size());
  const std::uint64_t messages = comm.messages_received();
  MPI_Gather(mine.data(), count, MPI_DOUBLE, all.loads.loads_of(0).data(), count, MPI_DOUBLE, 0,
             MPI_COMM_WORLD);
  take_latest(std::span(&experiment.times().stages, 1), &all.times.stages);
  take_latest(std::span(experiment.times().flushes), all.times.flushes.data());
  MPI_Reduce(&messages, &all.messages, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  experiment.merge_trace(comm).result();
  return all;
}

int run_launched(int argc, char** argv) {
  MpiComm comm(MPI_COMM_WORLD);
  std::string folder = comm.rank() == 0 ? "" : share_folder();
  if (comm.rank() != 0 && folder.empty()) {
    return 0;
  }
  bool others_wait = comm.rank() != 0;
  RunArguments arguments;
  const auto run = [&] {
    const RunConfig config = arguments.load({.launched_ranks = comm.size()});
    const Plan plan = plan_run(config, Engine::mpi);
    std::optional<StagedFolder> staged;
    if (comm.rank() == 0) {
      check_memory(plan);
      folder = share_folder(staged.emplace(arguments.out).path());
      others_wait = true;
    }
    Progress progress;
    const Collected all = run_and_collect(comm, config, folder, progress);
    others_wait = false;
    const Provenance provenance{
        &config,
        plan,
        nullptr,
        {"mpi", mpi_version()},
        {"the times are measured on real MPI, and the files were not flushed to disk"}};
    return staged
               ? arguments.finish(
                     *staged, conclude_run(folder, all.loads, all.times, all.messages, provenance, progress),
                     config)
               : Exit::done;
  };
  const int status =
      dispatch({.name = "wavescale-mpi",
                .summary = "Make one run on real MPI",
                .example = "mpirun -n 2 wavescale-mpi hotspot-cluster --out out --set ranks=2 --set steps=16",
                .options = arguments.run_options(),
                .run = run},
               argc, argv);
  if (others_wait) {
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  if (folder.empty()) {
    share_folder();
  }
  return status;
}

}  // namespace
}  // namespace wavescale::cli

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const int status = wavescale::cli::run_launched(argc, argv);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return EXIT_FAILURE;
}
