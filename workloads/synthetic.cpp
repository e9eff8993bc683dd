// A stencil code whose imbalance follows a chosen pattern.
#include <array>
#include <cmath>

#include <wavescale/base/random.hpp>
#include <wavescale/workloads/halo.hpp>
#include <wavescale/workloads/kinds.hpp>

namespace wavescale {
namespace {

struct Place {
  int rank;
  int ranks;
  int step;
  int steps;
  std::uint64_t seed;

  double across() const { return (rank + 0.5) / ranks; }
  double along() const { return (step + 0.5) / steps; }
};

// Each pattern gives the share of the extra load, from 0 to 1, that a rank has in a step.

double gradient(const Place& at) {
  return at.ranks == 1 ? 0 : at.rank / (at.ranks - 1.0);
}

/// A bell that crosses the ranks once in the run.
double hotspot(const Place& at) {
  const double widths = (at.across() - at.along()) / std::max(0.03, 1.0 / at.ranks);
  return std::exp(-widths * widths / 2);
}

/// One rank in each hundred.
double stragglers(const Place& at) {
  const int first = at.rank / 100 * 100;
  const auto candidates = static_cast<std::uint64_t>(std::min(100, at.ranks - first));
  return std::cmp_equal(at.rank - first, Random(at.seed, first).below(candidates)) ? 1 : 0;
}

/// In each quarter of the run, each eighth of the ranks has a level of its own.
double phases(const Place& at) {
  return Random(at.seed, static_cast<int>(4 * at.along()), static_cast<int>(8 * at.across())).uniform();
}

struct Pattern {
  std::string_view name;
  double (*extra)(const Place&);
};

constexpr auto patterns = std::to_array<Pattern>(
    {{"uniform", [](const Place& /*at*/) { return 0.0; }},
     {"gradient", gradient},
     {"hotspot", hotspot},
     {"stragglers", stragglers},
     {"phases", phases},
     {"random", [](const Place& at) { return Random(at.seed, at.rank, at.step).uniform(); }}});

constexpr int fixed_regions = 3;

/// Any beyond the three are further pieces of `compute`.
std::vector<std::string> region_names(const Options& options) {
  std::vector<std::string> names{"compute", "pack", "update"};
  const int pieces = options.count("regions", {fixed_regions, 4096}, fixed_regions) - fixed_regions + 1;
  for (int piece = 2; piece <= pieces; ++piece) {
    names.push_back(fmt::format("compute{}", piece));
  }
  return names;
}

std::uint64_t read_size(const Options& options, std::string_view key, double fallback) {
  return static_cast<std::uint64_t>(options.quantity(key, Dimension::size, message_size_limits, fallback));
}

class Synthetic final : public Workload {
 public:
  Synthetic(const Options& options, const Scale& scale)
      : Workload(scale.required_ranks(), scale.steps.value_or(default_steps), region_names(options)),
        pattern_(options.pick("pattern", patterns, "hotspot")),
        seconds_(options.quantity("compute", Dimension::time, {0, 3600}, 0.1)),
        amplitude_(options.number("amplitude", {0, 1e6}, 1)),
        halo_bytes_(read_size(options, "halo", 8192)),
        alltoall_bytes_(read_size(options, "alltoall", 0)),
        allgather_bytes_(read_size(options, "allgather", 0)),
        broadcast_bytes_(read_size(options, "broadcast", 0)),
        allreduce_bytes_(read_size(options, "allreduce", sizeof(double))),
        allreduce_every_(options.count("allreduce_every", interval_limits, 1)),
        jitter_(options, scale.seed),
        seed_(scale.seed),
        grid_(factor_into_box(ranks())) {}

  TrafficEstimate traffic() const override {
    return {.messages_per_step = 6 + messages_of(CollectiveKind::alltoall, alltoall_bytes_) +
                                 messages_of(CollectiveKind::allgather, allgather_bytes_) +
                                 messages_of(CollectiveKind::broadcast, broadcast_bytes_),
            .allreduces_per_step = times_per_step(allreduce_every_),
            .message_bytes = static_cast<double>(std::max(
                {halo_bytes_, alltoall_bytes_, allgather_bytes_, broadcast_bytes_, allreduce_bytes_})),
            .alltoall_peers = messages_of(CollectiveKind::alltoall, alltoall_bytes_)};
  }

  Task<> run(Comm& comm, LoadLog& log) override {
    for (int step = 0; step < steps(); ++step) {
      co_await work(comm, log, pack, step, 0.05);
      co_await exchange_halos(comm, grid_, halo_bytes_);
      const auto all = static_cast<int>(regions().size());
      const double piece = (1 + amplitude_ * extra(comm, step)) / (all - fixed_regions + 1);
      co_await work(comm, log, compute, step, piece);
      for (int region = fixed_regions; region < all; ++region) {
        co_await work(comm, log, region, step, piece);
      }
      if (alltoall_bytes_ > 0) {
        co_await collectives().alltoall(comm, alltoall_bytes_);
      }
      if (allgather_bytes_ > 0) {
        co_await collectives().allgather(comm, allgather_bytes_);
      }
      if (broadcast_bytes_ > 0) {
        co_await collectives().broadcast(comm, broadcast_bytes_);
      }
      if (is_due(step, allreduce_every_)) {
        co_await collectives().allreduce(comm, allreduce_bytes_);
      }
      co_await work(comm, log, update, step, 0.2 * (1 + amplitude_ * extra(comm, step) / 4));
      co_await log.end_step(comm, step);
    }
  }

 private:
  enum Region : std::uint8_t { compute, pack, update };

  double messages_of(CollectiveKind kind, std::uint64_t bytes) const {
    return bytes > 0 ? collectives().selected(kind).messages(ranks()) : 0;
  }

  double extra(const Comm& comm, int step) const {
    return pattern_.extra({comm.rank(), ranks(), step, steps(), seed_});
  }

  Comm::Operation work(Comm& comm, LoadLog& log, int region, int step, double share) const {
    return log.work(comm, region, step, share * seconds_ * jitter_.factor(comm.rank(), region, step));
  }

  Pattern pattern_;
  double seconds_;
  double amplitude_;
  std::uint64_t halo_bytes_;
  std::uint64_t alltoall_bytes_;
  std::uint64_t allgather_bytes_;
  std::uint64_t broadcast_bytes_;
  std::uint64_t allreduce_bytes_;
  int allreduce_every_;
  Jitter jitter_;
  std::uint64_t seed_;
  Box grid_;
};

}  // namespace

std::unique_ptr<Workload> make_synthetic(const Options& options, const Scale& scale) {
  return std::make_unique<Synthetic>(options, scale);
}

}  // namespace wavescale
