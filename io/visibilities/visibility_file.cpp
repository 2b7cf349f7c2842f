#include "io/visibilities/visibility_file.hpp"

#include <cerrno>
#include <cstring>

#include <unistd.h>

#include "core/base/fail.hpp"
#include "io/hdf5/library.hpp"
#include "io/visibilities/formats.hpp"

namespace skymodel::io {

void Block::clear_labels() {
  [](auto&... columns) { (columns.clear(), ...); }(uvw, field, antenna1, antenna2, autocorrelation,
                                                   time, interval);
}

void Block::add_label(const RowLabel& label) {
  for (const double metres : label.uvw) uvw.push_back(metres);
  field.push_back(label.field);
  antenna1.push_back(label.antenna1);
  antenna2.push_back(label.antenna2);
  autocorrelation.push_back(label.autocorrelation ? 1 : 0);
  time.push_back(label.time);
  interval.push_back(label.interval);
}

bool is_visibility_file(const std::filesystem::path& path) {
  std::error_code missing;
  return is_measurement_set(path) || (std::filesystem::is_regular_file(path, missing) &&
                                      (uvfits::is_uvfits(path) || hdf5::is_hdf5(path)));
}

bool is_measurement_set(const std::filesystem::path& path) {
  std::error_code missing;
  return !path.empty() && std::filesystem::is_regular_file(path / "table.dat", missing);
}

std::unique_ptr<VisibilityFile> open_visibility_file(const std::filesystem::path& path,
                                                     const OpenOptions& options) {
  if (access(path.c_str(), R_OK) != 0) {
    fail(cause::of_errno(), "{}: {}", path.string(), std::strerror(errno));
  }
  if (std::error_code missing; !is_measurement_set(path) && exists(path / "table.f0", missing)) {
    fail(cause::damaged,
         "{}: it is truncated or damaged: table.dat is missing; restore it from a copy",
         path.string());
  }
  if (!is_visibility_file(path)) {
    fail(ErrorKind::input,
         "{}: this is not a UVH5 or UVFITS file, or a Measurement Set. The visibilities come first "
         "and the models after them; unpack a compressed file, and convert other formats with "
         "pyuvdata",
         path.string());
  }
  if (is_measurement_set(path)) return ms::open(path, options);
  if (!options.column.empty()) {
    fail(ErrorKind::usage, "{}: --data-column is only for Measurement Sets", path.string());
  }
  return uvfits::is_uvfits(path) ? uvfits::open(path, options) : uvh5::open(path, options);
}

}  // namespace skymodel::io
