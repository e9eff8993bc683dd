// wavescale-smpi: one run, started by smpirun. Its ranks share a process, so rank 0 prepares the run and
// tells the others where in memory it is.
#include <csignal>

#include <nlohmann/json.hpp>
#include <sys/prctl.h>

#include <wavescale/cli/run_arguments.hpp>
#include <wavescale/engine/smpi/launch.hpp>
#include <wavescale/engine/smpi/smpi.hpp>
#include <wavescale/engine/smpi/smpi_comm.hpp>
#include <wavescale/study/run_folder.hpp>

namespace wavescale::cli {
namespace {

/// A function of rank 0's, so that all run one copy of the code however SMPI privatises it.
using Job = const std::function<void()>*;

/// All ranks run the job that rank 0 gives, if it gives one.
void take_part(Job job) {
  MPI_Bcast(static_cast<void*>(&job), sizeof(Job), MPI_BYTE, 0, MPI_COMM_WORLD);
  if (job != nullptr) {
    (*job)();
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

Exit lead(const RunArguments& arguments, int ranks, bool& shared) {
  const RunConfig config = arguments.load({read_simgrid_xml, ranks});
  Plan plan = plan_run(config, Engine::smpi);
  plan.eager_sends = launched_with_eager_sends();
  check_memory(plan);
  const Machine machine(config.platform, ranks, config.placement);
  const Provenance provenance{
      &config, plan, &machine, {"simgrid", simgrid_version()}, launch_differences(machine)};
  const StagedFolder staged(arguments.out);
  Progress progress;
  Experiment experiment(config, {0, static_cast<std::size_t>(ranks)}, staged.path(), progress);
  SmpiWorld world(machine, plan.eager_sends);
  std::uint64_t messages = 0;

  const std::function<void()> job = [&] {
    SmpiComm comm(world);
    const Exit status = guarded([&] {
      experiment.run_rank(comm).result();
      return Exit::done;
    });
    if (status != Exit::done) {
      std::filesystem::remove_all(staged.path());
      std::_Exit(static_cast<int>(status));  // the other ranks would wait for ever
    }
    messages += comm.messages_received();
  };
  shared = true;
  take_part(&job);
  experiment.write_trace();
  return arguments.finish(
      staged,
      conclude_run(staged.path(), experiment.log(), experiment.times(), messages, provenance, progress),
      config);
}

int run_launched(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (rank != 0) {
    take_part(nullptr);
    return 0;
  }
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // smpirun is a script, and a kill would not reach beyond it
  RunArguments arguments;
  bool shared = false;
  const int status = dispatch({.name = "wavescale-smpi",
                               .summary = "Make one run under smpirun",
                               .example = "smpirun $(cat bgl512/smpirun.args) $(command -v wavescale-smpi) "
                                          "run.json --out out --set ranks=512",
                               .options = arguments.run_options(),
                               .run = [&] { return lead(arguments, ranks, shared); }},
                              argc, argv);
  if (!shared) {
    take_part(nullptr);
  }
  return status;
}

}  // namespace
}  // namespace wavescale::cli

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = wavescale::cli::run_launched(argc, argv);
  MPI_Finalize();
  return status;
}
