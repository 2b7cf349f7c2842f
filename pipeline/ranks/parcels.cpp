#include "pipeline/ranks/parcels.hpp"

// The fields are named by structured bindings, so that a new one stops the build until it is here.

namespace skymodel {

void carry(Parcel& parcel, std::filesystem::path& path) {
  std::string text = path.string();
  parcel(text);
  path = text;
}

void carry(Parcel& parcel, Component& component) {
  auto& [position, flux, spectrum, shape, name, patch] = component;
  auto& [law, frequency, terms, parameter, rotation_measure, start, end] = spectrum;
  parcel(position, flux, shape, name, patch);
  parcel(law, frequency, terms, parameter, rotation_measure, start, end);
}

void carry(Parcel& parcel, Image::Pixels& pixels) {
  std::size_t count = parcel.unpacking() ? 0 : pixels->size();
  parcel(count);
  if (parcel.unpacking()) pixels = std::make_shared<std::vector<float>>(count);
  // Only pixels that were made just now are written to.
  parcel.raw(const_cast<float*>(pixels->data()), count * sizeof(float));
}

void carry(Parcel& parcel, Image& image) {
  auto& [width, height, corner, step_x, step_y, coefficients, frequency, scale, start, end] = image;
  parcel(width, height, corner, step_x, step_y, coefficients, frequency, scale, start, end);
}

void carry(Parcel& parcel, SkyModel& model) {
  auto& [components, images] = model;
  parcel(components, images);
}

namespace io {

BlockResult BlockResult::of(const Block& whole) {
  BlockResult result;
  result.block.extent = whole.extent;
  result.block.row_numbers = whole.row_numbers;
  result.block.data = whole.data;
  result.block.flags = whole.flags;
  result.block.selected = whole.selected;
  return result;
}

void carry(Parcel& parcel, BlockResult& result) {
  Block& block = result.block;
  parcel(block.extent, block.row_numbers, std::get<0>(block.data), block.flags, block.selected);
}

void carry(Parcel& parcel, ModelFile& model) {
  auto& [path, format, sky, centre, frequency, hand, version, versions, warnings, left_out,
         flux_left_out, setup, plane_bands, order, steps, mark, grid] = model;
  parcel(path, format, sky, centre, frequency, hand, version, versions, warnings, left_out,
         flux_left_out, plane_bands, order, steps, grid);

  bool has_setup = setup.has_value();
  parcel(has_setup);
  if (has_setup) parcel(setup ? *setup : setup.emplace());

  auto& [planes, option] = mark;
  std::vector<std::uint32_t> hashes(planes.begin(), planes.end());
  parcel(hashes, option);
  planes.insert(hashes.begin(), hashes.end());
}

void carry(Parcel& parcel, Summary& summary) {
  auto& [output, rows, components, terms, flux, device, method, convention, before, after, scale,
         error, seconds, computing, warnings, left_out, flux_left_out, below_horizon, data_column,
         output_column, plan, estimate, samples] = summary;
  parcel(output, rows, components, terms, flux, device, method, convention, before, after, scale,
         error, seconds, computing, warnings, left_out, flux_left_out, below_horizon, data_column,
         output_column, plan, estimate, samples);
}

}  // namespace io
}  // namespace skymodel
