#include <mutex>

#include <wavescale/load/ezw/serial.hpp>
#include <wavescale/load/ezw/tile_coder.hpp>

namespace wavescale::ezw {
namespace {

/// Merges what `task(tile, work)` returns for all tiles.
template <typename Result, typename Task>
Result merged_over(TileGrid& grid, const Task& task) {
  Result all;
  std::mutex lock;
  grid.for_each_tile([&](std::size_t tile, Work& work) {
    const Result share = task(tile, work);
    const std::scoped_lock locked(lock);
    merge(all, share);
  });
  return all;
}

}  // namespace

std::vector<Bytes> encode_tiles(TileGrid& grid, const Settings& settings, RegionHeader& region) {
  const Layout& layout = grid.layout();
  const Levels levels(layout);
  Plan plan(settings, region.figures);
  Matrix scratch(layout.ranks, layout.steps);
  std::vector<TileEncoder> encoders;
  encoders.reserve(grid.tiles());
  for (std::size_t tile = 0; tile < grid.tiles(); ++tile) {
    encoders.emplace_back(grid.values(tile), grid.cut(scratch.span(), tile));
  }
  const auto transform_columns = [&](Direction direction) {
    grid.for_each(layout.columns(), [&](std::size_t column, Work& work) {
      transform(scratch.span().window({0, layout.ranks}, layout.steps_of(column)), levels, direction, work);
    });
  };

  ZerotreeCoding& coding = region.zerotrees.emplace();
  SquaredError error;
  do {
    grid.for_each_tile([&](std::size_t tile, Work& work) { encoders[tile].load(plan, work); });
    transform_columns(Direction::forward);
    coding = plan.choose(merged_over<Spectrum>(
        grid, [&](std::size_t tile, Work& work) { return plan.survey(encoders[tile].scratch(), work); }));
    grid.for_each_tile([&](std::size_t tile, Work& work) { encoders[tile].code(levels, coding, work); });
    if (settings.bound.kind != Bound::Kind::none) {
      transform_columns(Direction::inverse);
      error = merged_over<SquaredError>(
          grid, [&](std::size_t tile, Work& work) { return encoders[tile].check(plan, coding, work); });
    }
  } while (!plan.accept(error));

  std::vector<Bytes> coded(grid.tiles());
  grid.for_each_tile([&](std::size_t tile, Work& work) { coded[tile] = encoders[tile].finish(work); });
  return coded;
}

}  // namespace wavescale::ezw
