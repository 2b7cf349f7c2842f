// A FITS table, binary or ASCII, as a Catalogue.

#include <algorithm>
#include <memory>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/catalogue/catalogue.hpp"
#include "io/sky/frames.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Some rows of one column.
struct ColumnStretch {
  void read(const FitsFile& fits, long long first, std::size_t count) {
    if (!column.numeric) return fits.read_texts(column, first, count, texts);
    numbers.resize(count);
    fits.read_with_blanks(column, first, numbers);
  }

  Cell operator[](std::size_t row) const {
    return column.numeric ? Cell{numbers[row]} : Cell::from_text(trim(texts[row]), as_text);
  }

  FitsColumn column;
  bool as_text;
  std::vector<double> numbers = {};
  FitsTexts texts = {};
};

void read_fits_rows(const FitsFile& fits, std::span<const WantedColumn> wanted,
                    const Catalogue::TakeRow& take) {
  const std::vector<FitsColumn> columns = fits.columns();
  std::vector<ColumnStretch> stretches;
  for (const auto [index, as_text] : wanted) {
    const FitsColumn& column = columns[index];
    const std::string form = fits.text(fmt::format("TFORM{}", column.number)).value_or("");
    const bool is_text =
        form.ends_with('A') || form.starts_with('A') || is_one_of(form, {"B", "1B"});
    if (column.numeric ? column.repeat != 1
                       : !is_text || contains(form, "P") || contains(form, "Q")) {
      fail(ErrorKind::unsupported,
           "the column {} has the form {}, and not one number or text in each cell",
           quote(column.name), quote(form));
    }
    stretches.push_back({column, as_text});
  }
  std::vector<Cell> cells(wanted.size());
  const long long rows = fits.row_count();
  const long long together = fits.buffered_rows();
  for (long long first = 1; first <= rows; first += together) {
    const auto count = static_cast<std::size_t>(std::min(together, rows + 1 - first));
    for (ColumnStretch& stretch : stretches) stretch.read(fits, first, count);
    for (std::size_t row = 0; row < count; ++row) {
      std::ranges::transform(stretches, cells.begin(),
                             [&](const ColumnStretch& it) { return it[row]; });
      at_numbered("row", first + row, [&] { take(cells); });
    }
  }
}

}  // namespace

std::optional<Catalogue> open_fits_catalogue(const std::shared_ptr<FitsFile>& fits, int skipped) {
  for (int hdu = 2; hdu <= fits->hdu_count(); ++hdu) {
    fits->select(hdu);
    const bool is_table =
        contains(fits->text("XTENSION").value_or(""), "TABLE") && fits->image_shape().empty();
    if (!is_table || skipped-- > 0) continue;
    Catalogue table = {
        .rows = static_cast<std::size_t>(fits->row_count()),
        .frequency = to_number(fits->text("FREQ0").value_or("")),
        .read = [fits, hdu](std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) {
          fits->select(hdu);
          read_fits_rows(*fits, wanted, take);
        }};
    std::string frame = fits->text("RADESYS").value_or(fits->text("RADECSYS").value_or(""));
    if (lower_case(fits->text("COORDSYS").value_or("")).starts_with("g")) frame = "galactic";
    auto equinox = to_equinox(fits->text("EQUINOX").value_or(""));
    // EPOCH is the old name for it, but may also be the year of an observation.
    if (!equinox && to_equinox(fits->text("EPOCH").value_or("")) == 1950.0) equinox = 1950;
    for (const FitsColumn& column : fits->columns())
      table.columns.push_back({column.name, column.unit, frame, equinox});
    return table;
  }
  return {};
}

}  // namespace skymodel::io
