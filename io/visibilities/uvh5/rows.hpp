#pragma once

#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {

/// One number for each row, which only some jobs need. It reads as NaN if it is missing or damaged.
class OptionalColumn {
 public:
  OptionalColumn(hid_t file, const std::string& path, std::size_t rows);

  void read(std::size_t first, std::size_t count, std::vector<double>& to) const;

 private:
  std::optional<hdf5::Dataset> dataset_;
  double constant_ = NAN;
};

/// What the Header says of each row.
class RowReader {
 public:
  RowReader(hid_t file, const Header& header);

  /// Each of these fills its part of `block`, for the rows of its extent. The labels come first.
  void read_labels(Block& block);
  void read_geometry(Block& block) const;

 private:
  void read_drift_scans(Block& block) const;

  const Header& header_;
  hdf5::Dataset uvw_, first_antenna_, second_antenna_;
  std::optional<hdf5::Dataset> field_ids_;
  OptionalColumn times_, intervals_, sidereal_times_, centre_ra_, centre_dec_, frame_angles_;
  bool has_unprojected_, has_drift_scans_;
  std::vector<std::int64_t> firsts_, seconds_, ids_;
};

}  // namespace skymodel::io::uvh5
