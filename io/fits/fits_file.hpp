#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skymodel::io {

struct FitsColumn {
  int number = 0;  ///< From 1.
  std::string name = {};
  std::string unit = {};
  long long repeat = 0;  ///< Values in a cell.
  bool numeric = false;
};

/// The cells of some rows, side by side.
struct FitsTexts {
  std::string_view operator[](std::size_t row) const { return cells[row]; }

  std::vector<char> bytes = {};
  std::vector<char*> cells = {};
};

/// An image that is in no file.
struct FitsImage {
  std::vector<long long> shape;
  std::vector<float> pixels = {};
  std::map<std::string, std::string> texts = {};
  std::map<std::string, double> numbers = {};
};

/// It has numbers or texts.
struct NewFitsColumn {
  std::string name;
  std::string unit = {};
  std::vector<double> numbers = {};
  std::vector<std::string> texts = {};
};

/// Writes a binary table over an existing file.
void write_fits_columns(const std::filesystem::path& path,
                        const std::vector<NewFitsColumn>& columns,
                        const std::map<std::string, std::string>& cards);

/// A FITS file open for reading, plain or gzip. It is known to be whole: every HDU parses, and
/// its data lie within the file. Queries apply to the selected HDU, at first the primary one.
class FitsFile {
 public:
  static constexpr std::string_view magic = "SIMPLE  =";

  explicit FitsFile(const std::filesystem::path& path);
  explicit FitsFile(FitsImage image);
  FitsFile(const FitsFile&) = delete;
  FitsFile& operator=(const FitsFile&) = delete;
  ~FitsFile();

  int hdu_count() const { return hdu_count_; }
  /// The primary HDU is 1.
  void select(int hdu);

  /// Each is empty if the keyword is absent or has no value.
  std::optional<std::string> text(const std::string& keyword) const;
  std::optional<double> number(const std::string& keyword) const;
  std::vector<std::string> keywords() const;
  std::vector<std::string> history() const;

  /// In bytes from the start of the file.
  std::size_t data_start() const;

  /// The lengths of an image's axes. Empty for a table.
  std::vector<long long> image_shape() const;
  /// Reads pixels from the `first`, which counts from 0. Blank ones are NaN.
  void read_pixels(std::size_t first, std::span<float> pixels) const;
  void read_pixels(std::size_t first, std::span<double> pixels) const;

  long long row_count() const;
  std::vector<FitsColumn> columns() const;
  /// Reads the first values of a cell. Rows count from 1.
  void read(const FitsColumn& column, long long row, std::span<double> values) const;
  std::string read_text(const FitsColumn& column, long long row) const;
  /// These read the cells of several rows. Blank numbers are NaN.
  void read_with_blanks(const FitsColumn& column, long long row, std::span<double> values) const;
  void read_texts(const FitsColumn& column, long long row, std::size_t count,
                  FitsTexts& texts) const;
  /// How many rows are best read together.
  long long buffered_rows() const;

 private:
  struct Handle;

  std::vector<std::string> cards() const;
  void require_whole(const std::filesystem::path& path);
  std::string block_at(const std::filesystem::path& path, long long offset) const;

  std::unique_ptr<Handle> handle_;
  int hdu_count_ = 0;
};

}  // namespace skymodel::io
