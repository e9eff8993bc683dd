#include <algorithm>
#include <cmath>
#include <numeric>

#include <wavescale/probe/mpi/output.hpp>
#include <wavescale/probe/mpi/tracer.hpp>

namespace wavescale::probe {
namespace {

int ask(int (*query)(MPI_Comm, int*), MPI_Comm communicator) {
  int answer = 0;
  query(communicator, &answer);
  return answer;
}

/// The world ranks of a communicator's local or remote group.
std::vector<int> members_of(int (*group_of)(MPI_Comm, MPI_Group*), MPI_Comm communicator) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  group_of(communicator, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  PMPI_Group_size(group, &size);
  std::vector<int> ranks(static_cast<std::size_t>(size));
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<int> members(ranks.size());
  PMPI_Group_translate_ranks(group, size, ranks.data(), world, members.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return members;
}

}  // namespace

Tracer::Tracer(double time_error)
    : recorder_(ask(PMPI_Comm_rank, MPI_COMM_WORLD), ask(PMPI_Comm_size, MPI_COMM_WORLD), {time_error}) {
  communicators_[MPI_COMM_WORLD] = {trace::world, ask(PMPI_Comm_rank, MPI_COMM_WORLD),
                                    ask(PMPI_Comm_size, MPI_COMM_WORLD)};
  recorder_.record({.call = trace::Call::init});
}

const Tracer::Communicator& Tracer::communicator(MPI_Comm handle, MPI_Comm like) {
  const auto [entry, is_new] = communicators_.try_emplace(handle);
  Communicator& known = entry->second;
  if (!is_new) {
    return known;
  }
  known.rank = ask(PMPI_Comm_rank, like);
  known.size = ask(PMPI_Comm_size, like);
  std::vector<int> members = members_of(PMPI_Comm_group, like);
  if (ask(PMPI_Comm_test_inter, like) != 0) {
    known.remote_places = members_of(PMPI_Comm_remote_group, like);
    members.insert(members.end(), known.remote_places.begin(), known.remote_places.end());
    std::ranges::sort(members);
    for (int& place : known.remote_places) {
      place = static_cast<int>(std::ranges::lower_bound(members, place) - members.begin());
    }
  }
  if (std::ranges::count(members, MPI_UNDEFINED) == 0) {
    known.number = recorder_.add_communicator(members);
  }
  return known;
}

std::optional<Tracer::Pending> Tracer::take_pending(MPI_Request handle, const MPI_Request* variable) {
  const auto found = pending_.find(handle);
  if (found == pending_.end()) {
    return std::nullopt;
  }
  std::vector<Pending>& sharing = found->second;
  const auto in_variable = std::ranges::find(sharing, variable, &Pending::variable);
  const auto chosen = in_variable != sharing.end() ? in_variable : sharing.begin();
  const Pending taken = *chosen;
  sharing.erase(chosen);
  if (sharing.empty()) {
    pending_.erase(found);
  }
  return taken;
}

void Tracer::finalize(double compute_s) {
  const auto compute_ns = static_cast<std::uint64_t>(std::llround((unspent_compute_s_ + compute_s) * 1e9));
  if (failure_.empty()) {
    failure_ =
        failure_of([&] { recorder_.record({.call = trace::Call::finalize, .compute_ns = compute_ns}); });
  }
}

std::optional<std::uint64_t> Tracer::write(Comm& comm, const std::filesystem::path& file) {
  std::optional<std::uint64_t> bytes;
  std::string failure = first_failure(comm, failure_);
  if (failure.empty()) {
    failure = failure_of([&] { bytes = trace::write_merged(comm, std::move(recorder_), file).result(); });
  }
  if (!failure.empty() && comm.rank() == 0) {
    say(fmt::format("no trace is written: {}", failure));
  }
  return bytes;
}

}  // namespace wavescale::probe
