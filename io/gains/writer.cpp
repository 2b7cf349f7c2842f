#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "io/gains/h5parm.hpp"
#include "io/hdf5/dataset.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view writing_h5parm = "write the solutions";

hdf5::Handle fixed_text_type(std::size_t width) {
  hdf5::Handle type(H5Tcopy(H5T_C_S1), writing_h5parm);
  H5Tset_size(type, std::max<std::size_t>(width, 1));
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  return type;
}

void put_text_attribute(hid_t object, const char* name, const std::string& text) {
  const hdf5::Handle type = fixed_text_type(text.size());
  const hdf5::Handle space(H5Screate(H5S_SCALAR), writing_h5parm);
  const hdf5::Handle attribute(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT),
                               writing_h5parm);
  hdf5::check(H5Awrite(attribute, type, text.c_str()), writing_h5parm);
}

hdf5::Handle h5parm_group(hid_t parent, const std::string& name) {
  hdf5::Handle group(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                     writing_h5parm);
  put_text_attribute(group, "h5parm_version", "1.0");
  return group;
}

/// A table of names, each with a few numbers. Longer names than the usual `width` widen it.
template <std::size_t Count>
void put_named_rows(hid_t group, const std::string& table, const char* column, std::size_t width,
                    const std::vector<std::pair<std::string, std::array<double, Count>>>& rows) {
  for (const auto& row : rows) width = std::max(width, row.first.size() + 1);
  const std::size_t row_bytes = width + Count * sizeof(double);
  std::vector<char> bytes(rows.size() * row_bytes);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::ranges::copy(rows[index].first, &bytes[index * row_bytes]);
    std::memcpy(&bytes[index * row_bytes + width], rows[index].second.data(), row_bytes - width);
  }
  const hsize_t count = Count;
  const hdf5::Handle numbers(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &count), writing_h5parm);
  const hdf5::Handle type(H5Tcreate(H5T_COMPOUND, row_bytes), writing_h5parm);
  H5Tinsert(type, "name", 0, fixed_text_type(width));
  H5Tinsert(type, column, width, numbers);
  hdf5::Dataset(group, table, type, {rows.size()}).write({0}, {rows.size()}, type, bytes.data());
}

void put_antennas_and_sources(hid_t group, const SolutionSet& set) {
  std::vector<std::pair<std::string, std::array<double, 3>>> antennas;
  antennas.reserve(set.antennas.size());
  for (const auto& [name, position] : set.antennas) antennas.emplace_back(name, position);
  put_named_rows(group, "antenna", "position", 16, antennas);

  std::vector<std::pair<std::string, std::array<double, 2>>> sources;
  sources.reserve(set.sources.size());
  for (const auto& [name, place] : set.sources) sources.push_back({name, {place.ra, place.dec}});
  put_named_rows(group, "source", "dir", 128, sources);
}

void put_axis_names(hid_t group, const std::string& axis, std::vector<std::string> names) {
  // DP3 reads them as C strings, so even the longest needs its NUL.
  for (std::string& name : names) name += '\0';
  hdf5::put_strings(group, axis, names, {names.size()});
}

/// Its values and its weights.
std::array<hdf5::Dataset, 2> start_solution_table(hid_t set, const SolutionTable& table) {
  const hdf5::Handle group = h5parm_group(set, table.name);
  put_text_attribute(group, "TITLE", table.type);
  const SolutionAxes& axes = table.axes;
  hdf5::put(group, "time", axes.times, {axes.times.size()});
  hdf5::put(group, "freq", axes.frequencies, {axes.frequencies.size()});
  put_axis_names(group, "ant", axes.antennas);
  put_axis_names(group, "dir", axes.directions);
  const bool polarised = !axes.polarisations.empty();
  if (polarised) put_axis_names(group, "pol", axes.polarisations);

  const auto extents = axes.shape();
  const hdf5::Shape shape(extents.begin(), extents.end() - (polarised ? 0 : 1));
  std::array arrays = {hdf5::Dataset(group, "val", H5T_NATIVE_DOUBLE, shape),
                       hdf5::Dataset(group, "weight", H5T_NATIVE_FLOAT, shape)};
  for (const hdf5::Dataset& array : arrays) {
    put_text_attribute(array.id(), "AXES",
                       polarised ? "time,freq,ant,dir,pol" : "time,freq,ant,dir");
  }
  return arrays;
}

}  // namespace

struct H5parmWriter::File {
  hdf5::Handle file;
  std::vector<std::array<hdf5::Dataset, 2>> tables = {};
};

H5parmWriter::H5parmWriter(const std::filesystem::path& path, const SolutionSet& set) {
  const hdf5::Lock lock;
  auto file = std::make_unique<File>(File{hdf5::create_file(path)});
  const hdf5::Handle group = h5parm_group(file->file, set.name);
  if (set.peeled) {
    std::string lines;
    for (const std::string& line : *set.peeled) lines += line + '\n';
    put_text_attribute(group, peeled_attribute, lines);
  }
  put_antennas_and_sources(group, set);
  for (const SolutionTable& it : set.tables)
    file->tables.push_back(start_solution_table(group, it));
  file_ = std::move(file);
}

H5parmWriter::~H5parmWriter() {
  const hdf5::Lock lock;
  file_.reset();
}

void H5parmWriter::write(std::size_t table, std::size_t time, std::size_t frequency,
                         const SolutionValues& solutions) {
  const hdf5::Lock lock;
  const auto& [values, weights] = file_->tables.at(table);
  hdf5::Shape count = values.shape();
  hdf5::Shape start = {time, frequency};
  start.resize(count.size());
  count[0] = count[1] = 1;
  values.write(start, count, H5T_NATIVE_DOUBLE, solutions.values.data());
  weights.write(start, count, H5T_NATIVE_FLOAT, solutions.weights.data());
}

void H5parmWriter::close() {
  const hdf5::Lock lock;
  for (auto& arrays : file_->tables) std::ranges::for_each(arrays, &hdf5::Dataset::close);
  hdf5::check(H5Fflush(file_->file, H5F_SCOPE_LOCAL), writing_h5parm);
  file_->file.close();
}

}  // namespace skymodel::io
