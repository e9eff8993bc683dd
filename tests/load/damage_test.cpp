#include <catch2/catch.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/load/archive.hpp>
#include <wavescale/load/compress.hpp>
#include <wavescale/load/format.hpp>

#include "samples.hpp"

using namespace wavescale;
using Catch::Contains;

namespace {

Bytes small_archive() {
  return compress(test::timings(6, 5), {.bound = {Bound::Kind::nrmse, 0.01}, .step_summary = true});
}

/// With a header that has been changed and has a right checksum.
template <typename Change>
Bytes forged(Change change) {
  Bytes bytes = small_archive();
  const std::size_t size = header_size(bytes);
  Header header = decode_header(ByteView(bytes).first(size));
  change(header);
  Bytes changed = encode_header(header);
  changed.insert(changed.end(), bytes.begin() + static_cast<std::ptrdiff_t>(size), bytes.end());
  return changed;
}

}  // namespace

TEST_CASE("any flipped bit is noticed without decoding", "[hard-input]") {
  const Bytes whole = small_archive();
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    Bytes damaged = whole;
    damaged[bit / 8] ^= std::byte{1} << (bit % 8);
    CAPTURE(bit);
    CHECK_THROWS_AS(Archive(damaged).check_checksums(), InputError);
  }
}

TEST_CASE("an archive cut anywhere says so on opening", "[hard-input]") {
  Bytes bytes = small_archive();
  bytes.emplace_back();
  CHECK_THROWS_WITH(Archive(bytes), Contains("1 bytes follow its last part"));
  for (bytes.resize(bytes.size() - 2); !bytes.empty(); bytes.pop_back()) {
    CHECK_THROWS_WITH(Archive(bytes), Contains("cut short"));
  }
  CHECK_THROWS_WITH(Archive(bytes), Contains("empty"));
}

TEST_CASE("a header's claims are checked even if its checksum is right", "[hard-input]") {
  CHECK_NOTHROW(Archive(forged([](Header&) {})).verify());
  CHECK_THROWS_WITH(Archive(forged([](Header& header) { header.layout.ranks = std::size_t{1} << 60U; })),
                    Contains("gives the ranks as 1152921504606846976"));
  CHECK_THROWS_AS(Archive(forged([](Header& header) { header.layout.ranks = max_archive_ranks; })),
                  InputError);
  CHECK_THROWS_WITH(Archive(forged([](Header& header) { header.layout.tile.steps = 0; })),
                    Contains("a tile's steps"));
  CHECK_THROWS_WITH(Archive(forged([](Header& header) { header.layout.tile.ranks = 1 << 20; })),
                    Contains("no tiles of 1048576 ranks by 5 steps"));
  CHECK_THROWS_WITH(Archive(forged([](Header& header) { header.regions[0].figures.max.rank = 6; })),
                    Contains("an extreme's rank"));
  CHECK_THROWS_WITH(
      Archive(forged([](Header& header) { header.regions[0].figures.max.value /= 1.2; })).verify(),
      Contains("does not decode to what its figures describe"));
}

TEST_CASE("other files and other versions are told from damage") {
  Bytes bytes = small_archive();
  bytes[4] = std::byte{9};
  CHECK_THROWS_WITH(Archive(bytes), Contains("format version 9") && Contains("needs a newer one"));
  bytes[0] = std::byte{'r'};
  CHECK_THROWS_WITH(Archive(bytes), Contains("not a .wsl archive"));
}
