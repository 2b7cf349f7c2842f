#include "io/uvh5/rows.hpp"

#include <algorithm>

#include "io/conventions.hpp"
#include "io/uvh5/catalogue.hpp"
#include "skymodel/error.hpp"

namespace skymodel::io::uvh5 {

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
      times_(file, "Header/time_array", header.description.rows),
      intervals_(file, "Header/integration_time", header.description.rows) {
  if (header.description.fields.size() > 1) field_ids_.emplace(file, field_ids_path);
}

void RowReader::read_labels(Block& block) {
  const std::size_t first = block.extent.first_row;
  const std::size_t rows = block.extent.rows;
  first_antenna_.read_rows(first, rows, firsts_);
  second_antenna_.read_rows(first, rows, seconds_);
  block.autocorrelation.resize(rows);
  std::ranges::transform(firsts_, seconds_, block.autocorrelation.begin(), std::equal_to());

  times_.read(first, rows, block.time);
  for (double& time : block.time) time -= modified_julian_epoch;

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
  uvw_.read_rows(first, rows, block.uvw);
  intervals_.read(first, rows, block.interval);
}

}  // namespace skymodel::io::uvh5
