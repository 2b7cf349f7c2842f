#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace skymodel::test {

/// A new folder, removed with all that it holds when the test ends.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string read_bytes(const std::filesystem::path& path);

/// The fixture for tests on real files. They are skipped unless SKYMODEL_TEST_DATA names a folder.
class RealData : public testing::Test {
 protected:
  void SetUp() override;
  static std::filesystem::path real(std::string_view name);
};

/// The message of the Error that `work` throws, or "no error".
std::string error_from(const std::function<void()>& work);

}  // namespace skymodel::test
