#include <map>
#include <vector>

#include <sys/stat.h>
#include <zlib.h>

#include "io/text/line_reader.hpp"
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

TEST(ModelFile, IsNotToldByTheExtensionOfAnotherKindOfFile) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "a.mod");
  EXPECT_TRUE(says(error_from([&] { read_model_file(folder / "a.mod"); }), "this is a folder"));
  EXPECT_TRUE(says(refusal_of("\xD0\xCF\x11\xE0 1 0 0", "a.mod"), "workbook"));
}

TEST(ModelFile, WarnsWhenCommentsMakeACcFileDifmaps) {
  EXPECT_TRUE(
      says(read_text("! mine\n1 0 0", "a.cc").warnings.at(0).text, "read as a Difmap model"));
}

TEST(ModelFile, TakesANamedFormatOverDetection) {
  EXPECT_DOUBLE_EQ(read_text("1 2 0", "a.mod", "table").sky.components.at(0).position.l,
                   radians(2));
  EXPECT_EQ(read_text("1 2 0", "a.txt", "difmap").sky.components.at(0).position.l, 0);
  EXPECT_TRUE(says(refusal_of("1 2 0", "a.cc", "cc"), "not FITS"));
  EXPECT_TRUE(says(refusal_of("1 2 0", "a.cc", "csv"), "choose one of ao, casa, catalogue, cc,"));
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
                              {"\x89HDF\r\n\x1A\n", "cannot open it as HDF5"},
                              {"PK\3\4", "workbook"},
                              {long_line, "line 2 is longer than 65536 bytes"},
                          });
}

TEST(ModelFile, DropsAndCountsInvalidComponentsOnRequest) {
  struct Format {
    std::string name, header, good;
    std::vector<std::string> invalid, faulty;
  };
  // Each invalid row but the first of a format has 2 Jy.
  const std::vector<Format> formats = {
      {"a.cc",
       "",
       "1 0 0",
       {"nan nan nan", "2 60 0", "2 -inf 0", "2 0 0 NaN 1 0"},
       {"nan 0 O", "2 0 0 -1 1 0"}},
      {"a.txt",
       "flux,ra,dec,q,spectral_index,ref_freq\n",
       "1,0,0",
       {"-nan,0,0", "2,nan,0", "2,0,91", "2,0,0,inf", "2,0,0,0,nan,1e9", "2,0,0,0,-1,nan"},
       {"2,0,0,#N/A", "nan,0"}},
      {"a.mod",
       "",
       "1 0 0",
       {"nanv 0 0", "2 3e8 0", "2 1 nan", "2 0 0 1 inf"},
       {"nan 0 0 1 1 0 5"}},
      {"a.skymodel",
       "format = I, Ra, Dec, SpectralIndex, Q, RotationMeasure, ReferenceFrequency='1e8'\n",
       "1, 0, 0",
       {"nan, 0, 0", "2, nan, 0", "2, 0, +95.00.00", "2, 0, 0, [nan,nan]", "2, 0, 0, [], 1, nan"},
       {"nan, 0, 0, [1", "2, 0, 33.5", "2, 0, 0, [nan, x]"}}};

  const ScratchFolder folder;
  for (const Format& format : formats) {
    const auto read = [&](const std::string& row, bool drop) {
      const auto path = folder.write(format.name, format.header + row + "\n" + format.good + "\n");
      return read_model_file(path, {.drop_invalid = drop});
    };
    const std::string line = format.header.empty() ? "line 1: " : "line 2: ";
    for (const std::string& row : format.invalid) {
      SCOPED_TRACE(row);
      const std::string refusal = error_from([&] { read(row, false); });
      EXPECT_TRUE(says(refusal, line) && says(refusal, "--drop-invalid")) << refusal;
      const auto model = read(row, true);
      EXPECT_EQ(total_flux(model), 1);
      EXPECT_EQ(model.components_left_out, 1);
      EXPECT_EQ(model.flux_left_out, row == format.invalid[0] ? 0 : 2);
      EXPECT_TRUE(says(model.warnings.at(0).text, "1 of its components"));
    }
    for (const std::string& row : format.faulty) {
      EXPECT_TRUE(says(error_from([&] { read(row, true); }), line)) << row;
    }
  }
}

TEST(ModelFile, LimitsWhatGzipUnpacksTo) {
  const ScratchFolder folder;
  const std::string line = std::string(65'535, '#') + '\n';
  const auto read_back = [&](int lines, const char* level) {
    gzFile file = gzopen((folder / "a.gz").c_str(), level);
    for (int count = 0; count < lines; ++count) gzputs(file, line.c_str());
    gzclose(file);
    return error_from([&] { io::read_lines(folder / "a.gz", [](const io::Line&) {}); });
  };
  EXPECT_EQ(read_back(512, "wb1"), "no error");
  EXPECT_TRUE(says(read_back(513, "wb1"), "over 32 MiB, and to over 100 times its size"));
  EXPECT_EQ(read_back(513, "wb0"), "no error");
}

TEST(ModelFile, RefusesWhatIsNoFile) {
  const ScratchFolder folder;
  const auto refusal = [](const std::filesystem::path& path) {
    return error_from([&] { read_model_file(path); });
  };
  EXPECT_TRUE(says(refusal(folder / "gone.cc"), "gone.cc\": cannot read the file: No such file"));
  EXPECT_TRUE(says(refusal(folder.path()), "this is a folder"));
  ASSERT_EQ(mkfifo((folder / "pipe.cc").c_str(), 0600), 0);
  EXPECT_TRUE(says(refusal(folder / "pipe.cc"), "this is a pipe"));
}

TEST_F(RealData, ModelsThatCannotBeUsedAreRefusedByNameEvenWhenCalledCc) {
  const std::map<std::string, std::string> causes = {
      {"bbs_lsmtool_nans", "line 49: the flux is nan"},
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
