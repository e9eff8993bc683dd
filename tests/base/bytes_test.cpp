#include <catch2/catch.hpp>
#include <rapidcheck.h>
#include <rapidcheck/catch.h>

#include <wavescale/base/bytes.hpp>
#include <wavescale/base/error.hpp>
#include <wavescale/base/files.hpp>
#include <wavescale/support/places.hpp>

using namespace wavescale;

TEST_CASE("varints are LEB128") {
  ByteWriter writer;
  writer.put_varint(624485);
  CHECK(writer.take() == Bytes{std::byte{0xE5}, std::byte{0x8E}, std::byte{0x26}});
}

TEST_CASE("what is written reads back, and a cut anywhere is noticed") {
  rc::prop("round trip", [](std::int64_t number, const std::string& text) {
    ByteWriter writer;
    writer.put_varint(zigzag(number));
    writer.put_string(text);
    ByteReader whole(writer.view());
    RC_ASSERT(unzigzag(whole.get_varint()) == number);
    RC_ASSERT(whole.get_string() == text);

    ByteReader cut(writer.view().first(*rc::gen::inRange<std::size_t>(0, writer.size())));
    RC_ASSERT_THROWS_AS((cut.get_varint(), cut.get_string()), InputError);
  });
}

TEST_CASE("a staged file replaces the old one only when committed") {
  const test::ScratchDir folder;
  const auto path = folder.write("result", "old");
  {
    StagedFile abandoned(path);
    abandoned.append("half");
  }
  CHECK(read_text(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  write_text(path, "new");
  CHECK(read_text(path) == "new");
}
