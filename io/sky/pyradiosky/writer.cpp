// A skyh5 file of points. All have power laws, or all have lists at the same frequencies.

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "io/hdf5/attributes.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::io {
namespace {

void put_quantities(hid_t file, const std::string& path, const std::vector<double>& values,
                    const hdf5::Shape& shape, const char* unit, const char* object_type = nullptr) {
  hdf5::put(file, path, values, shape);
  const hdf5::Dataset dataset(file, path);
  hdf5::put_string_attribute(dataset.id(), "unit", unit);
  if (object_type != nullptr) hdf5::put_string_attribute(dataset.id(), "object_type", object_type);
}

template <typename Get>
auto column_from(const SkyModel& model, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, const Component&>>> values(
      model.components.size());
  std::ranges::transform(model.components, values.begin(), get);
  return values;
}

/// Returns the spectral type.
std::string put_skyh5_spectra(hid_t file, const SkyModel& model) {
  const hdf5::Shape count = {model.components.size()};
  const auto index_of = [](const Component& it) {
    return it.spectrum.terms.empty() ? 0 : it.spectrum.terms[0];
  };
  const FluxList* const list = model.components.front().spectrum.list.get();
  if (list == nullptr) {
    const std::vector<double> indices = column_from(model, index_of);
    if (std::ranges::count(indices, 0) == std::ssize(indices)) return "flat";
    const auto frequency_of = [&](const Component& it) {
      return index_of(it) == 0 ? 1e9 : it.spectrum.reference_frequency;
    };
    hdf5::put(file, "Header/spectral_index", indices, count);
    put_quantities(file, "Header/reference_frequency", column_from(model, frequency_of), count,
                   "Hz");
    return "spectral_index";
  }
  const std::vector<double>& centres = list->frequencies;
  put_quantities(file, "Header/freq_array", centres, {centres.size()}, "Hz");
  if (list->interpolation == Interpolation::none) return "full";
  std::vector<double> edges(2 * centres.size());
  for (std::size_t band = 0; band < centres.size(); ++band) {
    const double below = centres[band] - centres[band - (band > 0 ? 1 : 0)];
    const double above = centres[std::min(band + 1, centres.size() - 1)] - centres[band];
    edges[band] = centres[band] - (below > 0 ? below : above) / 2;
    edges[centres.size() + band] = centres[band] + (above > 0 ? above : below) / 2;
  }
  put_quantities(file, "Header/freq_edge_array", edges, {2, centres.size()}, "Hz");
  return "subband";
}

void require_one_kind_of_spectrum(const SkyModel& model) {
  if (model.components.empty()) fail(ErrorKind::unsupported, "skyh5 cannot hold an empty model");
  const auto& first = model.components.front().spectrum.list;
  for (const Component& component : model.components) {
    const auto& list = component.spectrum.list;
    if (list && first
            ? list->frequencies == first->frequencies && list->interpolation == first->interpolation
            : list == first)
      continue;
    fail(ErrorKind::unsupported,
         "skyh5 cannot hold listed spectra beside others, or at different frequencies; convert "
         "each kind by itself");
  }
}

}  // namespace

Warnings write_skyh5(const SkyModel& model, const std::filesystem::path& path) {
  require_one_kind_of_spectrum(model);
  const std::size_t count = model.components.size();
  const auto& list = model.components.front().spectrum.list;
  const std::size_t frequencies = list ? list->frequencies.size() : 1;
  const hdf5::Lock lock;
  hdf5::Handle file = hdf5::create_file(path);
  const auto put_text = [&](const std::string& name, const std::string& text) {
    hdf5::put_strings(file, "Header/" + name, {text}, {});
  };
  hdf5::put<std::int64_t>(file, "Header/Ncomponents", {static_cast<std::int64_t>(count)}, {});
  hdf5::put<std::int64_t>(file, "Header/Nfreqs", {static_cast<std::int64_t>(frequencies)}, {});
  put_text("component_type", "point");
  put_text("history", "Written by skymodel convert.");
  put_text("spectral_type", put_skyh5_spectra(file, model));
  put_text("skycoord/frame", "icrs");
  put_text("skycoord/representation_type", "spherical");
  put_quantities(file, "Header/skycoord/ra", column_from(model, positive_ra), {count}, "rad",
                 "longitude");
  put_quantities(
      file, "Header/skycoord/dec",
      column_from(model, [](const Component& it) { return it.position.origin.value().dec; }),
      {count}, "rad", "latitude");

  std::vector<std::string> names = column_from(model, [](const Component& it) { return it.name; });
  for (std::size_t row = 0; row < count; ++row) {
    if (names[row].empty()) names[row] = fmt::format("component_{}", row + 1);
  }
  hdf5::put_strings(file, "Header/name", names, {count});
  const std::vector<std::string> patches =
      column_from(model, [](const Component& it) { return it.patch; });
  if (std::ranges::count(patches, "") < std::ssize(patches))
    hdf5::put_strings(file, "Header/extended_model_group", patches, {count});

  std::vector<double> stokes;
  using enum StokesParameter;
  for (const StokesParameter parameter : {i, q, u, v}) {
    for (std::size_t entry = 0; entry < frequencies; ++entry) {
      for (const Component& it : model.components)
        stokes.push_back(value_of(list ? it.spectrum.list->fluxes[entry] : it.flux, parameter));
    }
  }
  put_quantities(file, "Data/stokes", stokes, {4, frequencies, count}, "Jy");
  file.close();
  return {};
}

}  // namespace skymodel::io
