#pragma once

#include <mutex>

#include <wavescale/load/layout.hpp>
#include <wavescale/load/threads.hpp>
#include <wavescale/load/work.hpp>

namespace wavescale {

/// A region in the serial encoder: its tiles and parts, numbered down one column after another, and the
/// threads that work on them.
class TileGrid {
 public:
  TileGrid(MatrixView values, const Layout& layout, unsigned threads)
      : values_(values), layout_(layout), threads_(threads) {}

  const Layout& layout() const { return layout_; }
  const Work& work() const { return work_; }

  std::size_t tiles() const { return layout_.columns() * layout_.bands(); }
  std::size_t tile_at(std::size_t column, std::size_t band) const { return column * layout_.bands() + band; }
  MatrixView values(std::size_t tile) const { return cut(values_, tile); }
  /// The tile's place in another matrix of the region's shape.
  template <typename Value>
  MatrixSpan<Value> cut(MatrixSpan<Value> matrix, std::size_t tile) const {
    return matrix.window(layout_.ranks_of(tile % layout_.bands()), layout_.steps_of(tile / layout_.bands()));
  }

  std::size_t parts() const { return layout_.columns() * layout_.stripes(); }
  std::size_t part_at(std::size_t column, std::size_t stripe) const {
    return column * layout_.stripes() + stripe;
  }

  /// Calls `task(tile, work)`, from several threads.
  template <typename Task>
  void for_each_tile(const Task& task) {
    for_each(tiles(), task);
  }

  /// Calls `task(column, stripe, work)`, from several threads.
  template <typename Task>
  void for_each_part(const Task& task) {
    const std::size_t stripes = layout_.stripes();
    for_each(parts(), [&](std::size_t part, Work& work) { task(part / stripes, part % stripes, work); });
  }

  /// Calls `task(index, work)`, from several threads.
  template <typename Task>
  void for_each(std::size_t count, const Task& task) {
    parallel_for(count, threads_, [&](std::size_t index) {
      Work done;
      task(index, done);
      const std::scoped_lock lock(work_lock_);
      work_ += done;
    });
  }

 private:
  MatrixView values_;
  Layout layout_;
  unsigned threads_;
  std::mutex work_lock_;
  Work work_;
};

}  // namespace wavescale
