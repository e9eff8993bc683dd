// GOAL, the input of LogGOPSim: for each rank, sends, receives and computations with the order between them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <wavescale/workloads/workload.hpp>

namespace wavescale::goal {

struct Operation {
  Action::Kind kind = Action::Kind::compute;
  int peer = 0;
  int tag = 0;
  /// Bytes, or nanoseconds.
  std::uint64_t amount = 0;
  std::uint32_t prerequisites = 0;
  // The operations of the same rank that wait for this one. If any wait for its start, so do those that wait
  // for its end.
  std::vector<std::uint32_t> after_start;
  std::vector<std::uint32_t> after_end;
};

struct Schedule {
  std::vector<std::vector<Operation>> ranks;
  std::uint64_t messages = 0;
  std::uint64_t longest_message = 0;
  /// Otherwise operations of one kind that become ready together start in the order of the file.
  bool sorts_as_loggopsim = false;
};

/// By its name, or else by its first word.
bool is_schedule(const std::filesystem::path& file);

/// Throws InputError, with `origin` and the line.
Schedule parse(std::string_view text, std::string_view origin);

/// One rank's part. It starts whatever is ready, in the order in which it became so.
Task<> execute(Comm& comm, const Schedule& schedule, double slowdown = 1);

/// With one step, in which it logs only how long each rank computes.
std::unique_ptr<Workload> as_workload(Schedule schedule);

}  // namespace wavescale::goal
