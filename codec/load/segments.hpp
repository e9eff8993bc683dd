#pragma once

#include <optional>
#include <span>
#include <vector>

#include <wavescale/load/archive.hpp>
#include <wavescale/load/part_store.hpp>

namespace wavescale {

/// Some consecutive steps of an archive. One that was written at once has a single segment.
struct Segment {
  PartStore store;
  Interval steps;
  /// The archive's index of each region in the segment's header.
  std::vector<std::size_t> regions;

  /// The reverse. A region that the segment lacks is zero there.
  std::optional<std::size_t> find(std::size_t region) const;
};

/// Reads the headers of all segments, and joins their figures into those of the whole run.
class Segments {
 public:
  /// Throws InputError.
  explicit Segments(ArchiveSource source);
  Segments(const Segments&) = delete;
  Segments& operator=(const Segments&) = delete;

  const ArchiveSource& source() const { return source_; }
  std::span<const Segment> all() const { return segments_; }
  std::span<const Segment> touching(Interval steps) const;
  const std::vector<RegionInfo>& regions() const { return regions_; }
  /// Without what an unfinished append left behind.
  std::uint64_t whole_bytes() const { return whole_bytes_; }

 private:
  void read_single();
  void read_appended();
  void add(PartStore store);

  ArchiveSource source_;
  std::vector<Segment> segments_;
  std::vector<RegionInfo> regions_;
  std::uint64_t whole_bytes_;
};

}  // namespace wavescale
