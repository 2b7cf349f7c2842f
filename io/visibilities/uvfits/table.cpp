#include "io/visibilities/uvfits/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "io/fits/fits_axes.hpp"

namespace skymodel::io::uvfits {

Table::Table(FitsFile& fits, std::string name, int first) : fits_(fits), name_(std::move(name)) {
  for (hdu_ = first; hdu_ <= fits.hdu_count(); ++hdu_) {
    fits.select(hdu_);
    if (fits.text("EXTNAME") != name_) continue;
    columns_ = fits.columns();
    rows_ = fits.row_count();
    return;
  }
}

bool Table::has(std::string_view name) const {
  return std::ranges::count(columns_, name, &FitsColumn::name) > 0;
}

std::vector<double> Table::numbers(std::string_view name, long long row, std::size_t count) const {
  const FitsColumn& found = column(name);
  if (!found.numeric || static_cast<std::size_t>(found.repeat) != count) {
    fail(ErrorKind::input, "{} in {} must hold {} numbers a row", name, name_, count);
  }
  std::vector<double> values(count);
  if (count > 0) fits_.read(found, row, values);
  const double scale = hertz_in(found.unit).value_or(degrees_in(found.unit).value_or(1));
  for (double& value : values) value *= scale;
  return values;
}

std::vector<double> Table::optional_numbers(std::string_view name, long long row) const {
  return has(name) ? numbers(name, row, column(name).repeat) : std::vector<double>(1);
}

std::string Table::text(std::string_view name, long long row) const {
  return fits_.read_text(column(name), row);
}

const FitsColumn& Table::column(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &FitsColumn::name);
  if (found == columns_.end()) fail(ErrorKind::input, "{} has no column {}", name_, name);
  return *found;
}

bool any_set(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return std::abs(value) > 0; });
}

}  // namespace skymodel::io::uvfits
