#include "io/beams/hamaker_file.hpp"

#include <cmath>
#include <cstdlib>

#include <dlfcn.h>

#include "core/base/fail.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view how_to_get_everybeam =
    "it comes with EveryBeam: run `pip install everybeam`, or give --beam-data the folder "
    "share/everybeam of an installed copy";

std::string_view environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Where pip, conda or CMake may have installed something, beginning with skymodel's own place.
std::vector<std::filesystem::path> install_prefixes() {
  std::vector<std::filesystem::path> prefixes;
  Dl_info own = {};
  if (dladdr(&how_to_get_everybeam, &own) != 0 && own.dli_fname[0] == '/') {
    for (std::filesystem::path above = own.dli_fname; above.has_relative_path();) {
      prefixes.push_back(above = above.parent_path());
    }
  }
  for (const std::string_view programs : split_words(environment_variable("PATH"), ":")) {
    prefixes.push_back(std::filesystem::path(programs) / "..");
  }
  prefixes.push_back(std::filesystem::path(environment_variable("HOME")) / ".local");
  prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
  return prefixes;
}

std::filesystem::path find_coefficients(std::filesystem::path folder, const std::string& name) {
  const bool given = !folder.empty();
  if (!given) folder = environment_variable("EVERYBEAM_DATADIR");
  std::error_code unreadable;
  if (!folder.empty()) {
    if (is_regular_file(folder / name, unreadable)) return folder / name;
    fail(cause::missing, "{} is {}, which is not a folder with {} in it; {}",
         given ? "--beam-data" : "EVERYBEAM_DATADIR", folder.string(), name, how_to_get_everybeam);
  }
  for (const std::filesystem::path& prefix : install_prefixes()) {
    std::filesystem::path path = prefix / "share/everybeam" / name;
    if (is_regular_file(path, unreadable)) return path;
  }
  fail(cause::missing, "LOFAR's element beam needs {}, which was not found; {}", name,
       how_to_get_everybeam);
}

double positive_attribute(hid_t object, const char* name) {
  const std::string action = fmt::format("read the attribute {}", name);
  const hdf5::Handle attribute(H5Aopen(object, name, H5P_DEFAULT), action);
  double value = 0;
  if (H5Sget_simple_extent_npoints(hdf5::Handle(H5Aget_space(attribute), action)) == 1) {
    hdf5::check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value), action);
  }
  if (value > 0 && std::isfinite(value)) return value;
  fail(ErrorKind::input, "{} must be one frequency above 0", name);
}

}  // namespace

HamakerFit read_hamaker_fit(const std::filesystem::path& folder, bool low_band) {
  const std::filesystem::path path =
      find_coefficients(folder, low_band ? "HamakerLBACoeff.h5" : "HamakerHBACoeff.h5");
  return at_place(path.string(), [&] {
    const hdf5::Lock lock;
    const hdf5::Handle file = hdf5::open_file(path, hdf5::Locking::none);
    const hdf5::Dataset dataset(file, "coeff");
    const hdf5::Shape shape = {2, zenith_angle_powers, HamakerFit::frequency_powers, 2};
    dataset.require_shape(shape, "Hamaker's fit");
    HamakerFit fit = {dataset.values<std::complex<double>>(shape[0] * shape[1] * shape[2] * 2),
                      positive_attribute(dataset.id(), "freq_center"),
                      positive_attribute(dataset.id(), "freq_range")};
    for (const std::complex<double> coefficient : fit.coefficients) {
      if (!std::isfinite(std::abs(coefficient))) {
        fail(ErrorKind::input, "coeff has a value that is not finite");
      }
    }
    return fit;
  });
}

}  // namespace skymodel::io
