#include <numeric>

#include <wavescale/parallel/owner.hpp>

namespace wavescale {

Task<std::vector<std::uint64_t>> Owner::gather(Team team, std::uint64_t number) const {
  const std::size_t index = index_in(team);
  std::vector<std::uint64_t> numbers(std::min(span_of(team), team.size - index), number);
  for (std::size_t distance = 1; distance < numbers.size(); distance *= 2) {
    auto subtree = std::span(numbers).subspan(distance, std::min(distance, numbers.size() - distance));
    co_await receive(rank_at(team, index + distance), subtree);
  }
  if (index != 0) {
    co_await send(rank_at(team, index - span_of(team)), numbers);
  }
  co_return numbers;
}

Task<std::uint64_t> Owner::scatter_offsets(Team team, std::span<const std::uint64_t> sizes,
                                           std::uint64_t start) const {
  const std::size_t index = index_in(team);
  if (index != 0) {
    co_await receive(rank_at(team, index - span_of(team)), start);
  }
  for (std::size_t distance = span_of(team) / 2; distance > 0; distance /= 2) {
    if (distance < sizes.size()) {
      const auto before = sizes.first(distance);
      const std::uint64_t theirs = std::reduce(before.begin(), before.end(), start);
      co_await send(rank_at(team, index + distance), theirs);
    }
  }
  co_return start;
}

}  // namespace wavescale
