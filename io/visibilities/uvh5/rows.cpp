#include "io/visibilities/uvh5/rows.hpp"

#include <algorithm>

#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvh5/header.hpp"
#include "skymodel/error.hpp"

namespace skymodel::io::uvh5 {
namespace {

bool has_phasing(const Description& file, Phasing phasing) {
  return std::ranges::count(file.fields, phasing, &Field::phasing) > 0;
}

}  // namespace

OptionalColumn::OptionalColumn(hid_t file, const std::string& path, std::size_t rows) {
  try {
    dataset_.emplace(file, path);
    if (dataset_->shape() == hdf5::Shape{rows}) return;
    constant_ = dataset_->scalar<double>();  // As the earliest files have it.
  } catch (const Error&) {
    constant_ = NAN;
  }
  dataset_.reset();
}

void OptionalColumn::read(std::size_t first, std::size_t count, std::vector<double>& to) const try {
  dataset_ ? dataset_->read_rows(first, count, to) : to.assign(count, constant_);
} catch (const Error&) {
  to.assign(count, NAN);
}

RowReader::RowReader(hid_t file, const Header& header)
    : header_(header),
      uvw_(file, "Header/uvw_array"),
      first_antenna_(file, "Header/ant_1_array"),
      second_antenna_(file, "Header/ant_2_array"),
      times_(file, times_path, header.description.rows),
      intervals_(file, intervals_path, header.description.rows),
      sidereal_times_(file, "Header/lst_array", header.description.rows),
      centre_ra_(file, "Header/phase_center_app_ra", header.description.rows),
      centre_dec_(file, "Header/phase_center_app_dec", header.description.rows),
      frame_angles_(file, "Header/phase_center_frame_pa", header.description.rows),
      has_unprojected_(has_phasing(header.description, Phasing::unprojected)),
      has_drift_scans_(has_phasing(header.description, Phasing::drift_scan)) {
  if (header.description.fields.size() > 1) field_ids_.emplace(file, field_ids_path);
}

void RowReader::read_labels(Block& block) {
  const std::size_t first = block.extent.first_row;
  const std::size_t rows = block.extent.rows;
  first_antenna_.read_rows(first, rows, firsts_);
  second_antenna_.read_rows(first, rows, seconds_);
  block.autocorrelation.resize(rows);
  std::ranges::transform(firsts_, seconds_, block.autocorrelation.begin(), std::equal_to());
  // The conjugate of J_p B J_q^H is the transpose of J_q B J_p^H, so the antennas change places.
  const auto index_of = [&](std::int64_t number) { return header_.antenna_index.of(number); };
  block.antenna1.resize(rows);
  block.antenna2.resize(rows);
  std::ranges::transform(seconds_, block.antenna1.begin(), index_of);
  std::ranges::transform(firsts_, block.antenna2.begin(), index_of);

  uvw_.read_rows(first, rows, block.uvw);
  times_.read(first, rows, block.time);
  for (double& time : block.time) time -= header_.times_in_utc ? modified_julian_epoch : NAN;
  intervals_.read(first, rows, block.interval);

  block.field.assign(rows, 0);
  if (!field_ids_) return;
  field_ids_->read_rows(first, rows, ids_);
  std::ranges::transform(ids_, block.field.begin(), [&](std::int64_t id) {
    return index_of_field(header_.description.fields, id);
  });
}

void RowReader::read_geometry(Block& block) const {
  const std::size_t first = block.extent.first_row;
  const std::size_t rows = block.extent.rows;
  if (has_unprojected_ || has_drift_scans_) sidereal_times_.read(first, rows, block.sidereal_time);
  if (has_drift_scans_) read_drift_scans(block);
}

/// Also turns u and v, in the rare file that needs it, so that v points to the pole of the day.
void RowReader::read_drift_scans(Block& block) const {
  const std::size_t first = block.extent.first_row;
  const std::size_t rows = block.extent.rows;
  centre_ra_.read(first, rows, block.centre_ra);
  centre_dec_.read(first, rows, block.centre_dec);
  std::vector<double> angles;
  frame_angles_.read(first, rows, angles);
  for (std::size_t row = 0; row < rows; ++row) {
    const Field& field = header_.description.fields[block.field[row]];
    if (field.phasing != Phasing::drift_scan || !std::isnormal(angles[row])) continue;
    const auto turned =
        std::complex(block.uvw[3 * row], block.uvw[3 * row + 1]) * std::polar(1.0, -angles[row]);
    block.uvw[3 * row] = turned.real();
    block.uvw[3 * row + 1] = turned.imag();
  }
}

}  // namespace skymodel::io::uvh5
