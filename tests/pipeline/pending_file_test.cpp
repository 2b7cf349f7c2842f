#include "io/output/pending_file.hpp"

#include <gmock/gmock.h>

#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

TEST(PendingFileTest, IsNotKeptIfOneWritersBytesWereLostToAnother) {
  const ScratchFolder folder;
  const std::string_view own = "rank one";
  io::PendingFile file({.path = folder / "out"}, 0);
  io::PendingPart part({.path = file.path(), .offset = 4}, "out");
  part.write(0, own);
  file.expect(part.close());
  file.write(0, std::string_view("stale"));
  EXPECT_THAT(error_from([&] { file.commit(); }), testing::HasSubstr("does not read back"));
  EXPECT_FALSE(exists(folder / "out"));

  part.write(0, own);
  file.commit();
  EXPECT_EQ(read_bytes(folder / "out"), "stalrank one");
}

}  // namespace
}  // namespace skymodel::test
