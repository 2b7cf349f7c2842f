#pragma once

#include <string>
#include <vector>

#include "io/fits/fits_file.hpp"

namespace skymodel::io::uvfits {

/// The first extension of a name, from the HDU `first` on. It stays selected, so its keywords can
/// be read too. Rows count from 1. Frequencies are given in Hz and angles in degrees.
class Table {
 public:
  Table(FitsFile& fits, std::string name, int first = 2);

  /// Beyond the last if there is no such table.
  int hdu() const { return hdu_; }
  long long rows() const { return rows_; }
  bool has(std::string_view name) const;

  std::vector<double> numbers(std::string_view name, long long row, std::size_t count) const;
  /// However many the cell has. One zero, if the column is not there.
  std::vector<double> optional_numbers(std::string_view name, long long row) const;
  double number(std::string_view name, long long row) const { return numbers(name, row, 1)[0]; }
  std::string text(std::string_view name, long long row) const;

 private:
  const FitsColumn& column(std::string_view name) const;

  FitsFile& fits_;
  std::string name_;
  std::vector<FitsColumn> columns_;
  long long rows_ = 0;
  int hdu_ = 0;
};

/// Whether any is neither zero nor blank.
bool any_set(const std::vector<double>& values);

}  // namespace skymodel::io::uvfits
