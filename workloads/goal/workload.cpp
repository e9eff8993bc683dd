#include <algorithm>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/workloads/goal/schedule.hpp>

namespace wavescale::goal {
namespace {

class ScheduleWorkload final : public Workload {
 public:
  explicit ScheduleWorkload(Schedule schedule)
      : Workload(static_cast<int>(schedule.ranks.size()), 1, {"compute"}), schedule_(std::move(schedule)) {}

  TrafficEstimate traffic() const override {
    return {.messages_per_step = static_cast<double>(schedule_.messages) / ranks(),
            .message_bytes = static_cast<double>(schedule_.longest_message),
            .peers_at_once = static_cast<double>(
                                 std::ranges::count(schedule_.ranks.front(), 0, &Operation::prerequisites)) /
                             2};
  }

  const Schedule* as_schedule() const override { return &schedule_; }

  Task<> run(Comm& comm, LoadLog& log) override {
    const double slowdown = log.slowdown_of(comm.rank());
    double seconds = 0;
    for (const Operation& operation : schedule_.ranks[static_cast<std::size_t>(comm.rank())]) {
      seconds += operation.kind == Action::Kind::compute
                     ? static_cast<double>(operation.amount) * 1e-9 * slowdown
                     : 0;
    }
    log.loads_of(comm.rank()).front() = seconds;
    log.add_useful(comm.rank(), seconds);
    return execute(comm, schedule_, slowdown);
  }

 private:
  Schedule schedule_;
};

}  // namespace

bool is_schedule(const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".goal" ||
         (!std::filesystem::is_directory(file) &&
          lower_case(read_start(file, 1024)).find("num_ranks ") != std::string::npos);
}

std::unique_ptr<Workload> as_workload(Schedule schedule) {
  return std::make_unique<ScheduleWorkload>(std::move(schedule));
}

}  // namespace wavescale::goal
