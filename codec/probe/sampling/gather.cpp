#include <algorithm>

#include <wavescale/base/rounding.hpp>
#include <wavescale/comm/collectives.hpp>
#include <wavescale/load/layout.hpp>
#include <wavescale/probe/sampling/gather.hpp>

namespace wavescale::probe {
namespace {

constexpr std::size_t spaced_ranks = 128;
constexpr std::size_t busiest_ranks = 32;
constexpr std::size_t stacks_a_rank = 2048;

/// One rank's, as a message holds it.
struct Share {
  std::uint64_t rank = 0;
  double seconds = 0;
  ByteView stacks;
};

void put(ByteWriter& out, const Share& share) {
  out.put_varint(share.rank);
  out.put(share.seconds);
  out.put_block(share.stacks);
}

void add_shares(ByteView message, std::vector<Share>& shares) {
  for (ByteReader in(message); !in.rest().empty();) {
    shares.push_back({in.get_varint(), in.get<double>(), in.get_block()});
  }
}

Bytes message_of(int rank, std::vector<SampledStack> stacks, const Effort& effort) {
  std::ranges::stable_sort(stacks, {}, &SampledStack::region);
  ByteWriter body;
  double seconds = 0;
  for (std::optional<RegionId> last; SampledStack & stack : stacks) {
    body.put_string(std::exchange(last, stack.region) == stack.region ? "" : effort.key_of(stack.region));
    encode_path({.callers = std::move(stack.addresses)}, body);
    body.put(stack.seconds);
    body.put(stack.swing_s);
    seconds += stack.seconds;
  }
  ByteWriter message;
  put(message, {static_cast<std::uint64_t>(rank), seconds, body.view()});
  return message.take();
}

Bytes keep_some(const Bytes& left, const Bytes& right, std::size_t stride) {
  std::vector<Share> shares;
  add_shares(left, shares);
  add_shares(right, shares);
  std::ranges::stable_sort(shares, std::greater(), &Share::seconds);
  ByteWriter kept;
  for (std::size_t others = 0; const Share& share : shares) {
    if (share.rank % stride == 0 || ++others <= busiest_ranks) {
      put(kept, share);
    }
  }
  return kept.take();
}

struct Seen {
  int rank = 0;
  std::string region;
  CallPath path;
  double seconds = 0;
  double swing_s = 0;
};

std::vector<Seen> all_seen(std::span<const Share> shares, Catalogue& catalogue) {
  std::vector<Seen> all;
  for (const Share& share : shares) {
    std::string region;
    for (ByteReader in(share.stacks); !in.rest().empty();) {
      const std::string key = in.get_string();
      region = key.empty() ? region : catalogue.name_of_region(key);
      all.push_back(
          {static_cast<int>(share.rank), region, decode_path(in), in.get<double>(), in.get<double>()});
    }
  }

  return all;
}

Samples name_samples(ByteView message, Catalogue& catalogue) {
  struct Total {
    std::map<int, double> seconds;
    double swing_s = 0;
  };
  std::vector<Share> shares;
  add_shares(message, shares);
  Samples samples;
  std::map<std::pair<std::string, std::string>, std::uint64_t> frame_numbers;
  std::map<std::pair<std::string, std::vector<std::uint64_t>>, Total> totals;
  for (const Seen& seen : all_seen(shares, catalogue)) {
    std::vector<std::uint64_t> numbers;
    for (const Frame& frame : catalogue.symbols().computing_in(seen.path)) {
      const SampledFrame named{frame.function, frame.has_line ? frame.place : ""};
      const auto [entry, is_new] =
          frame_numbers.try_emplace({named.function, named.place}, samples.frames.size());
      if (is_new) {
        samples.frames.push_back(named);
      }
      numbers.push_back(entry->second);
    }
    if (!numbers.empty()) {
      Total& total = totals[{seen.region, numbers}];
      total.seconds[seen.rank] += seen.seconds;
      total.swing_s += seen.swing_s;
    }
  }
  constexpr int digits = 4;
  for (const auto& [place, total] : totals) {
    SampledPath& path = samples.paths.emplace_back(SampledPath{
        .region = place.first, .frames = place.second, .swing_s = rounded(total.swing_s, digits)});
    for (const auto& [rank, seconds] : total.seconds) {
      path.ranks.push_back(rank);
      path.seconds.push_back(rounded(seconds, digits));
    }
  }
  std::ranges::transform(shares, std::back_inserter(samples.ranks),
                         [](const Share& share) { return static_cast<int>(share.rank); });
  std::ranges::sort(samples.ranks);
  return samples;
}

}  // namespace

Task<Samples> gather_samples(Comm& comm, Sampler* sampler, const Effort& effort, Catalogue& catalogue) {
  const std::size_t stride = divide_up(static_cast<std::size_t>(comm.size()), spaced_ranks);
  Bytes message =
      sampler != nullptr ? message_of(comm.rank(), sampler->finish(stacks_a_rank), effort) : Bytes();
  message = co_await reduce(comm, std::move(message), [stride](const Bytes& left, const Bytes& right) {
    return keep_some(left, right, stride);
  });
  co_return comm.rank() == 0 ? name_samples(message, catalogue) : Samples();
}

}  // namespace wavescale::probe
