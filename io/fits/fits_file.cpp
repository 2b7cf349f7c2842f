#include "io/fits/fits_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fitsio.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/input_file.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t card_bytes = 80;
constexpr long long block_bytes = 2880;
constexpr std::size_t largest_unpacked_gib = 2;

void check(int status, std::string_view what) {
  if (status == 0) return;
  std::array<char, FLEN_STATUS> reason{};
  fits_get_errstatus(status, reason.data());
  fits_clear_errmsg();
  fail(ErrorKind::input, "cannot read {} ({}); the file is truncated or damaged, so copy it again",
       what, reason.data());
}

/// Calls a CFITSIO routine, whose last argument is its status, and throws if that is not 0.
void call(std::string_view what, auto routine, auto... arguments) {
  int status = 0;
  routine(arguments..., &status);
  check(status, what);
}

/// CFITSIO allocates for TFIELDS columns unchecked, and for a stray number if a card before that
/// is damaged. So the cards that must open a table are checked before it sees them.
void require_sound_table(std::string_view header, int hdu) {
  struct Card {
    std::string_view keyword;
    double least, most;
  };
  constexpr auto mandatory = std::to_array<Card>({
      {"BITPIX  = ", 8, 8},
      {"NAXIS   = ", 2, 2},
      {"NAXIS1  = ", 0, 4e18},
      {"NAXIS2  = ", 0, 4e18},
      {"PCOUNT  = ", 0, 4e18},
      {"GCOUNT  = ", 1, 1},
      {"TFIELDS = ", 0, 999},
  });
  const auto without_comment = [](std::string_view text) {
    return trim(text.substr(0, std::min(text.find('/'), card_bytes)));
  };
  if (!header.starts_with("XTENSION") || !contains(without_comment(header), "TABLE")) return;
  for (const auto& [keyword, least, most] : mandatory) {
    header.remove_prefix(card_bytes);
    const std::string_view card = without_comment(header);
    const std::string_view digits =
        card.starts_with(keyword) ? trim(card.substr(keyword.size())) : "";
    const double value = to_number(digits).value_or(-1);
    if (std::ranges::all_of(digits, is_digit) && value >= least && value <= most) continue;
    fail(ErrorKind::input,
         "the table in HDU {} has the impossible card {}; the file is damaged, so copy it again",
         hdu, quote(card));
  }
}

void unpack_rest(InputFile& input, std::string& bytes) {
  while (input.append_to(bytes, 1 << 20)) {
    if (bytes.size() > largest_unpacked_gib << 30) {
      fail(ErrorKind::unsupported, "it unpacks to more than {} GiB; gunzip it first",
           largest_unpacked_gib);
    }
  }
}

}  // namespace

struct FitsFile::Handle {
  ~Handle() {
    int ignored = 0;
    if (file != nullptr) fits_close_file(file, &ignored);
  }

  fitsfile* file = nullptr;
  // The content of a gzip file. CFITSIO keeps the addresses of the pointer and the size.
  std::string bytes;
  void* memory = nullptr;
  std::size_t size = 0;
};

FitsFile::FitsFile(const std::filesystem::path& path) : handle_(std::make_unique<Handle>()) {
  Handle& handle = *handle_;
  InputFile input(path);
  input.append_to(handle.bytes, magic.size());
  if (handle.bytes != magic) {
    fail(ErrorKind::input, "this is not FITS, which starts with SIMPLE");
  }
  // CFITSIO could unpack it, but would not say whether the stream was whole.
  if (input.compressed()) unpack_rest(input, handle.bytes);
  handle.size = input.compressed() ? handle.bytes.size() : std::filesystem::file_size(path);
  if (handle.size % block_bytes != 0) {
    fail(ErrorKind::input,
         "its {} bytes are not a whole number of FITS blocks; the file is truncated or damaged, so "
         "copy it again",
         handle.size);
  }

  int status = 0;
  if (input.compressed()) {
    handle.memory = handle.bytes.data();
    fits_open_memfile(&handle.file, "", READONLY, &handle.memory, &handle.size, 0, nullptr,
                      &status);
  } else {
    // Other ways to open a file read brackets, "+" and a leading "~" as syntax.
    fits_open_diskfile(&handle.file, std::filesystem::absolute(path).c_str(), READONLY, &status);
  }
  if (status == FILE_NOT_OPENED) {
    fail(ErrorKind::system, "CFITSIO cannot open it; move it to a path under {} bytes",
         FLEN_FILENAME - 1);
  }
  check(status, "the primary header");
  require_whole(path);
  select(1);
}

FitsFile::FitsFile(FitsImage image) : handle_(std::make_unique<Handle>()), hdu_count_(1) {
  constexpr int digits = -17;
  int status = 0;
  fitsfile*& file = handle_->file;
  fits_create_file(&file, "mem://", &status);
  fits_create_imgll(file, FLOAT_IMG, static_cast<int>(image.shape.size()), image.shape.data(),
                    &status);
  for (const auto& [keyword, text] : image.texts)
    fits_write_key_str(file, keyword.c_str(), text.c_str(), nullptr, &status);
  for (const auto& [keyword, value] : image.numbers)
    fits_write_key_dbl(file, keyword.c_str(), value, digits, nullptr, &status);
  fits_write_img_flt(file, 1, 1, std::ssize(image.pixels), image.pixels.data(), &status);
  check(status, "the image");
}

FitsFile::~FitsFile() = default;

std::string FitsFile::block_at(const std::filesystem::path& path, long long offset) const {
  if (handle_->memory != nullptr) return handle_->bytes.substr(offset, block_bytes);
  std::string block(block_bytes, ' ');
  std::ifstream(path, std::ios::binary).seekg(offset).read(block.data(), block_bytes);
  return block;
}

void FitsFile::require_whole(const std::filesystem::path& path) {
  const auto size = static_cast<long long>(handle_->size);
  for (long long end = 0; end < size;) {
    require_sound_table(block_at(path, end), hdu_count_ + 1);
    select(++hdu_count_);
    long long header = 0;
    long long data = 0;
    call("the size of an HDU", fits_get_hduaddrll, handle_->file, &header, &data, &end);
    // An absurd size can wrap around.
    if (end < data || end > size) {
      fail(ErrorKind::input,
           "the header of HDU {} claims more data than the file's {} bytes; the file is truncated "
           "or damaged, so copy it again",
           hdu_count_, size);
    }
  }
}

void FitsFile::select(int hdu) {
  call(fmt::format("the header of HDU {}", hdu), fits_movabs_hdu, handle_->file, hdu, nullptr);
}

std::optional<std::string> FitsFile::text(const std::string& keyword) const {
  int status = 0;
  std::array<char, FLEN_VALUE> value{};
  fits_read_key_str(handle_->file, keyword.c_str(), value.data(), nullptr, &status);
  if (status == KEY_NO_EXIST || status == VALUE_UNDEFINED) return {};
  check(status, keyword);
  const std::string_view trimmed = trim(value.data());
  if (trimmed.empty()) return {};
  return std::string(trimmed);
}

std::optional<double> FitsFile::number(const std::string& keyword) const {
  auto value = text(keyword);
  if (!value) return {};
  std::ranges::replace(*value, 'D', 'E');  // Fortran's exponent.
  return parse_number(*value, keyword);
}

std::vector<std::string> FitsFile::cards() const {
  int count = 0;
  call("the header", fits_get_hdrspace, handle_->file, &count, nullptr);
  std::vector<std::string> all;
  for (int index = 1; index <= count; ++index) {
    std::array<char, FLEN_CARD> card{};
    call("the header", fits_read_record, handle_->file, index, card.data());
    all.emplace_back(card.data());
  }
  return all;
}

std::vector<std::string> FitsFile::keywords() const {
  constexpr std::size_t name_bytes = 8;
  std::vector<std::string> names;
  for (const std::string_view card : cards()) {
    if (card.find('=') == name_bytes) names.emplace_back(trim(card.substr(0, name_bytes)));
  }
  return names;
}

std::vector<std::string> FitsFile::history() const {
  std::vector<std::string> history = cards();
  std::erase_if(history, [](const std::string& card) { return !card.starts_with("HISTORY"); });
  return history;
}

std::size_t FitsFile::data_start() const {
  long long start = 0;
  call("the size of an HDU", fits_get_hduaddrll, handle_->file, nullptr, &start, nullptr);
  return start;
}

std::vector<long long> FitsFile::image_shape() const {
  int type = 0;
  int rank = 0;
  call("the image's size", fits_get_hdu_type, handle_->file, &type);
  if (type != IMAGE_HDU) return {};
  call("the image's size", fits_get_img_dim, handle_->file, &rank);
  std::vector<long long> shape(rank);
  call("the image's size", fits_get_img_sizell, handle_->file, rank, shape.data());
  return shape;
}

void FitsFile::read_pixels(std::size_t first, std::span<float> pixels) const {
  int any_blank = 0;
  // Floats need no stand-in for a blank, and CFITSIO would put one in place of infinity too.
  const float blank = number("BITPIX") < 0 ? 0 : NAN;
  call("the pixels", fits_read_img_flt, handle_->file, 1, static_cast<long long>(first) + 1,
       std::ssize(pixels), blank, pixels.data(), &any_blank);
}

void FitsFile::read_pixels(std::size_t first, std::span<double> pixels) const {
  int any_blank = 0;
  call("the pixels", fits_read_img_dbl, handle_->file, 1, static_cast<long long>(first) + 1,
       std::ssize(pixels), NAN, pixels.data(), &any_blank);
}

long long FitsFile::row_count() const {
  long long rows = 0;
  call("the number of rows", fits_get_num_rowsll, handle_->file, &rows);
  return rows;
}

std::vector<FitsColumn> FitsFile::columns() const {
  int count = 0;
  call("the table's columns", fits_get_num_cols, handle_->file, &count);
  std::vector<FitsColumn> result;
  for (int index = 1; index <= count; ++index) {
    int type = 0;
    long long repeat = 0;
    call("the table's columns", fits_get_coltypell, handle_->file, index, &type, &repeat, nullptr);
    result.push_back({.number = index,
                      .name = text(fmt::format("TTYPE{}", index)).value_or(""),
                      .unit = text(fmt::format("TUNIT{}", index)).value_or(""),
                      .repeat = repeat,
                      .numeric = type == TFLOAT || type == TDOUBLE || type == TSHORT ||
                                 type == TLONG || type == TLONGLONG});
  }
  return result;
}

void FitsFile::read(const FitsColumn& column, long long row, std::span<double> values) const {
  // With no stand-in for undefined values, a NaN arrives as a NaN.
  call(column.name, fits_read_col, handle_->file, TDOUBLE, column.number, row, 1,
       std::ssize(values), nullptr, values.data(), nullptr);
}

std::string FitsFile::read_text(const FitsColumn& column, long long row) const {
  FitsTexts texts;
  read_texts(column, row, 1, texts);
  return std::string(trim(texts[0]));
}

void FitsFile::read_with_blanks(const FitsColumn& column, long long row,
                                std::span<double> values) const {
  int any_blank = 0;
  call(column.name, fits_read_col_dbl, handle_->file, column.number, row, 1, std::ssize(values),
       NAN, values.data(), &any_blank);
}

void FitsFile::read_texts(const FitsColumn& column, long long row, std::size_t count,
                          FitsTexts& texts) const {
  int width = 0;
  call(column.name, fits_get_col_display_width, handle_->file, column.number, &width);
  const std::size_t stride = std::max<long long>(width, column.repeat) + 2;
  texts.bytes.resize(stride * count);
  texts.cells.resize(count);
  for (std::size_t cell = 0; cell < count; ++cell) texts.cells[cell] = &texts.bytes[cell * stride];
  call(column.name, fits_read_col_str, handle_->file, column.number, row, 1, count, nullptr,
       texts.cells.data(), nullptr);
}

long long FitsFile::buffered_rows() const {
  long rows = 0;
  call("the number of rows", fits_get_rowsize, handle_->file, &rows);
  return std::max(rows, 1L);
}

void write_fits_columns(const std::filesystem::path& path,
                        const std::vector<NewFitsColumn>& columns,
                        const std::map<std::string, std::string>& cards) {
  // CFITSIO would not write into a file that exists, so it writes to memory.
  void* memory = nullptr;
  std::size_t size = 0;
  int status = 0;
  fitsfile* file = nullptr;
  fits_create_memfile(&file, &memory, &size, 1 << 20, std::realloc, &status);
  const auto rows = static_cast<long long>(
      std::max(columns.front().numbers.size(), columns.front().texts.size()));
  std::vector<std::string> fields;
  for (const NewFitsColumn& column : columns) {
    std::size_t width = 1;
    for (const std::string& text : column.texts) width = std::max(width, text.size());
    fields.insert(
        fields.end(),
        {column.name, column.texts.empty() ? "D" : fmt::format("{}A", width), column.unit});
  }
  std::array<std::vector<char*>, 3> lists;
  for (std::size_t index = 0; index < fields.size(); ++index)
    lists.at(index % 3).push_back(fields[index].data());
  fits_create_tbl(file, BINARY_TBL, rows, static_cast<int>(columns.size()), lists[0].data(),
                  lists[1].data(), lists[2].data(), "SKYMODEL", &status);
  for (const auto& [keyword, text] : cards)
    fits_write_key_str(file, keyword.c_str(), text.c_str(), nullptr, &status);
  int number = 0;
  for (NewFitsColumn column : columns) {
    std::vector<char*> texts;
    texts.reserve(column.texts.size());
    for (std::string& text : column.texts) texts.push_back(text.data());
    texts.empty() ? fits_write_col_dbl(file, ++number, 1, 1, rows, column.numbers.data(), &status)
                  : fits_write_col_str(file, ++number, 1, 1, rows, texts.data(), &status);
  }
  long long end = 0;
  fits_flush_file(file, &status);
  fits_get_hduaddrll(file, nullptr, nullptr, &end, &status);
  fits_close_file(file, &status);
  const std::unique_ptr<void, void (*)(void*)> owner(memory, std::free);
  if (status != 0) fail(ErrorKind::system, "CFITSIO cannot make the table (status {})", status);
  if (!std::ofstream(path, std::ios::binary).write(static_cast<const char*>(memory), end).flush())
    fail(cause::of_errno(), "cannot write the table: {}", std::strerror(errno));
}

}  // namespace skymodel::io
