#include <map>
#include <vector>

#include <sys/stat.h>

#include "tests/model/models.hpp"

namespace skymodel::test {
namespace {

using namespace std::string_view_literals;

TEST(ModelFile, IsToldByContentBeforeExtension) {
  EXPECT_EQ(read_text("flux ra dec\n1 0 0", "a.mod").format, "table");
  EXPECT_EQ(read_text("# flux ra dec\n1 0 0", "a").format, "table");
  EXPECT_EQ(read_text("! Flux (Jy) Radius (mas)\n1 0 0", "a.txt").format, "difmap");
  EXPECT_EQ(read_text("1v 0 0 ! core", "a.txt").format, "difmap");
  EXPECT_EQ(read_text("Best model!\n# really!\n1 0 0", "a.cc").format, "table");
  EXPECT_EQ(read_text("1 0 0", "a.MOD").format, "difmap");
  EXPECT_TRUE(says(refusal_of("1 0 0", "a.txt"), "a.txt\": cannot tell the model's format"));
}

TEST(ModelFile, WarnsWhenCommentsMakeACcFileDifmaps) {
  EXPECT_TRUE(says(read_text("! mine\n1 0 0", "a.cc").warnings.at(0), "read as a Difmap model"));
}

TEST(ModelFile, TakesANamedFormatOverDetection) {
  EXPECT_EQ(io::model_formats(), (std::vector<std::string>{"list", "table", "cc", "difmap"}));
  EXPECT_DOUBLE_EQ(read_text("1 2 0", "a.mod", "table").sky.components.at(0).position.l,
                   radians(2));
  EXPECT_EQ(read_text("1 2 0", "a.txt", "difmap").sky.components.at(0).position.l, 0);
  EXPECT_TRUE(says(refusal_of("1 2 0", "a.cc", "cc"), "not FITS"));
  EXPECT_TRUE(says(refusal_of("1 2 0", "a.cc", "csv"), "choose one of list, table, cc, difmap"));
}

TEST(ModelFile, RefusesWhatIsNoModel) {
  const std::string long_line = "1 0 0\n" + std::string(1'000'000, '1');
  expect_refusals("a.cc", {
                              {"", "the file is empty"},
                              {"# nothing\n\n", "no components"},
                              {"\xFF\xFE"
                               "1\0 \0"sv,
                               "UTF-16"},
                              {"\x7F"
                               "ELF\2\1\0\0"sv,
                               "binary data"},
                              {"\x89HDF\r\n\x1A\n", "HDF5"},
                              {"PK\3\4", "workbook"},
                              {long_line, "line 2 is longer than 65536 bytes"},
                              {"#format: ra_d dec_d i\n10 20 1", "Tigger"},
                          });
}

TEST(ModelFile, RefusesWhatIsNoFile) {
  const ScratchFolder folder;
  const auto refusal = [](const std::filesystem::path& path) {
    return error_from([&] { io::read_model_file(path); });
  };
  EXPECT_TRUE(says(refusal(folder / "gone.cc"), "gone.cc\": cannot read the model: No such file"));
  EXPECT_TRUE(says(refusal(folder.path()), "this is a folder"));
  ASSERT_EQ(mkfifo((folder / "pipe.cc").c_str(), 0600), 0);
  EXPECT_TRUE(says(refusal(folder / "pipe.cc"), "this is a pipe"));
}

TEST_F(RealData, ModelsThatCannotBeUsedAreRefusedByNameEvenWhenCalledCc) {
  const std::map<std::string, std::string> causes = {
      {"bbs_lsmtool_nans", "\"nan\""},
      {"hyperdrive_", "a hyperdrive source list"},
      {"oskar_", "OSKAR"},
      {"pyradiosky_", "a pyradiosky"},
      {"tigger_", "Tigger"},
      {"difmap_diverged_fit", "line 7: the component is off the sky"},
      {"difmap_empty", "no components"},
      {"difmap_multi_model", "multi-model"},
  };
  for (const auto& [prefix, cause] : causes) {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(real("models"))) {
      if (!entry.path().filename().string().starts_with(prefix)) continue;
      EXPECT_TRUE(says(refusal_of(read_bytes(entry.path()), "a.cc"), cause)) << entry.path();
      ++files;
    }
    EXPECT_GT(files, 0) << prefix;
  }
}

}  // namespace
}  // namespace skymodel::test
