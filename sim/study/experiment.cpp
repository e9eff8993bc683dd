#include <algorithm>

#include <wavescale/study/experiment.hpp>

namespace wavescale {
namespace {

void raise_to(double& latest, double seconds) {
  latest = std::max(latest, seconds);
}

}  // namespace

Experiment::Experiment(const RunConfig& config, Interval hosted, const std::filesystem::path& folder,
                       Progress& progress)
    : workload_(config.workload.get()),
      log_(hosted, workload_->regions().size(), static_cast<std::size_t>(workload_->steps()),
           config.os_noise),
      job_(workload_->regions(), static_cast<std::size_t>(workload_->ranks()),
           static_cast<std::size_t>(workload_->steps()), config.codec, folder / archive_name,
           reference_cost(config.codec).slowed(config.platform.node.codec_slowdown)),
      folder_(folder),
      progress_(&progress) {
  log_.on_step = [this](int step) {
    progress_->show("running", static_cast<double>(step) / workload_->steps());
  };
}

Task<> Experiment::run_rank(Comm& comm) {
  co_await comm.align();
  double began_at = comm.clock();
  co_await workload_->run(comm, log_);
  raise_to(times_.app_s, comm.clock() - began_at);

  co_await comm.align();
  began_at = comm.clock();
  const RankRows rows(log_.loads_of(comm.rank()).data(), static_cast<std::size_t>(workload_->steps()));
  const PhaseEnds ends = co_await compress_in_parallel(comm, job_, rows);
  note_phases(ends, began_at);

  co_await comm.align();
  began_at = comm.clock();
  co_await write_raw(comm, false);
  raise_to(times_.raw_dump_s, comm.clock() - began_at);

  co_await comm.align();
  began_at = comm.clock();
  co_await write_raw(comm, true);
  raise_to(times_.raw_shared_s, comm.clock() - began_at);
}

void Experiment::note_phases(const PhaseEnds& ends, double began_at) {
  for (std::size_t phase = 0; phase < ends.size(); ++phase) {
    raise_to(times_.phase_ends[phase], ends[phase] - began_at);
  }
  if (++ranks_compressed_ % 256 == 0) {
    progress_->show("compressing", static_cast<double>(ranks_compressed_) / workload_->ranks());
  }
}

Comm::Operation Experiment::write_raw(Comm& comm, bool shared_file) {
  const std::uint64_t bytes = log_.loads_of(comm.rank()).size_bytes();
  return shared_file ? comm.write(folder_ / "raw", bytes * static_cast<std::uint64_t>(comm.rank()),
                                  Outgoing::sized(bytes))
                     : comm.write(folder_ / fmt::format("raw.{}", comm.rank()), 0, Outgoing::sized(bytes));
}

}  // namespace wavescale
