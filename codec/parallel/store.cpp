#include <numeric>
#include <vector>

#include <wavescale/parallel/share.hpp>

namespace wavescale {
namespace {

/// What a writer holds for one lane.
struct Piece {
  Bytes bytes;
  /// Those of the pieces in this writer's subtree, its own first.
  std::vector<std::uint64_t> sizes;
  std::uint64_t offset = 0;
};

/// What rank 0 needs for the header, besides the sizes of the lane's pieces.
struct LaneReport {
  Figures figures;
  std::optional<ZerotreeCoding> zerotrees;
  std::uint64_t summary_size = 0;
};

void append(Bytes& bytes, const Bytes& more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

/// A stripe's part, behind the lane's step summary if this writer has it.
Bytes make_piece(Owner& owner, Share& share) {
  const PartOrder order(owner.layout(), owner.job().settings);
  const std::size_t region = owner.lanes().region_of(share.lane);
  const std::size_t column = owner.lanes().column_of(share.lane);
  if (!share.summary.empty()) {
    share.summary = seal_part(std::move(share.summary), order.summary(region, column));
  }
  Bytes part = pack_stripe(std::move(share.coded), share.zerotrees.has_value(), owner.work());
  part = seal_part(std::move(part), order.stripe(region, column, owner.band() / owner.layout().stripe_bands));
  part.insert(part.begin(), share.summary.begin(), share.summary.end());
  return part;
}

LaneReport report_of(const Share& share) {
  return {share.figures, share.zerotrees, share.summary.size()};
}

/// On rank 0: builds the header, which goes before the first piece, and tells each lane where it begins.
Task<> place_lanes(Owner& owner, std::span<const Share> shares, std::span<Piece> pieces,
                   std::uint64_t& end_of_file) {
  const ParallelJob& job = owner.job();
  const Lanes& lanes = owner.lanes();
  Header header{job.layout, job.settings, std::vector<RegionHeader>(job.regions.size())};
  std::vector<std::uint64_t> starts{end_of_file};
  std::vector<std::uint64_t> sizes(job.layout.stripes());
  for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
    LaneReport report;
    if (owner.owns(lane)) {
      report = report_of(shares[lane]);
      sizes = pieces[lane].sizes;
    } else {
      co_await owner.receive(lanes.owner(lane, 0), report);
      co_await owner.receive(lanes.owner(lane, 0), sizes);
    }
    starts.push_back(std::reduce(sizes.begin(), sizes.end(), starts.back()));
    RegionHeader& region = header.regions[lanes.region_of(lane)];
    region.name = job.regions[lanes.region_of(lane)];
    region.figures = report.figures;
    region.zerotrees = report.zerotrees;
    if (job.settings.step_summary) {
      region.part_sizes.push_back(report.summary_size);
      sizes.front() -= report.summary_size;
    }
    region.part_sizes.insert(region.part_sizes.end(), sizes.begin(), sizes.end());
  }
  const Bytes head = encode_header(header);
  for (std::size_t lane = 1; lane < lanes.count(); ++lane) {
    const std::uint64_t offset = head.size() + starts[lane];
    if (owner.owns(lane)) {
      pieces[lane].offset = offset;
    } else {
      co_await owner.send(lanes.owner(lane, 0), offset);
    }
  }
  pieces.front().offset = std::exchange(end_of_file, head.size() + starts.back());
  pieces.front().bytes.insert(pieces.front().bytes.begin(), head.begin(), head.end());
  pieces.front().sizes.front() += head.size();
}

Task<> ask_for_places(Owner& owner, std::span<const Share> shares, std::span<Piece> pieces) {
  for (std::size_t index = 0; index < shares.size(); ++index) {
    const LaneReport report = report_of(shares[index]);
    co_await owner.send(0, report);
    co_await owner.send(0, pieces[index].sizes);
  }
  for (Piece& piece : pieces) {
    co_await owner.receive(0, piece.offset);
  }
}

Task<> write_pieces(Owner& owner, std::span<Share> shares, std::uint64_t& end_of_file) {
  std::vector<Piece> pieces(shares.size());
  for (std::size_t index = 0; index < shares.size(); ++index) {
    pieces[index].bytes = make_piece(owner, shares[index]);
    co_await owner.pay();
    pieces[index].sizes =
        co_await owner.gather(owner.writers(shares[index].lane), pieces[index].bytes.size());
  }
  if (owner.comm().rank() == 0) {
    co_await place_lanes(owner, shares, pieces, end_of_file);
  } else if (owner.band() == 0) {
    co_await ask_for_places(owner, shares, pieces);
  }
  for (std::size_t index = 0; index < shares.size(); ++index) {
    Piece& piece = pieces[index];
    piece.offset =
        co_await owner.scatter_offsets(owner.writers(shares[index].lane), piece.sizes, piece.offset);
  }
  owner.leave(Phase::merge);

  for (std::size_t index = 0; index < pieces.size();) {
    Piece piece = std::move(pieces[index]);
    for (++index; index < pieces.size() && pieces[index].offset == piece.offset + piece.bytes.size();
         ++index) {
      append(piece.bytes, std::exchange(pieces[index].bytes, {}));
    }
    co_await owner.comm().write(owner.job().output, piece.offset, Outgoing::of(std::span(piece.bytes)));
  }
  owner.leave(Phase::write);
}

}  // namespace

Task<> store_shares(Owner& owner, std::span<Share> shares, std::uint64_t& end_of_file) {
  const bool writer = owner.band() % owner.layout().stripe_bands == 0;
  for (Share& share : shares) {
    ByteWriter block;
    block.put_block(share.coded);
    share.coded = block.take();
    co_await owner.reduce(owner.stripe(share.lane), share.coded, append);
    if (!writer) {
      share.coded = Bytes();
    }
  }
  owner.leave(Phase::merge);
  if (writer) {
    co_await write_pieces(owner, shares, end_of_file);
  }
}

}  // namespace wavescale
