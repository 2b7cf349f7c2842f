#include <algorithm>
#include <cstring>
#include <functional>

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/gains/h5parm.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// In the order of SolutionAxes::shape().
constexpr std::array<std::string_view, 5> h5parm_axes = {"time", "freq", "ant", "dir", "pol"};
constexpr std::size_t longest_h5parm_axis = 1 << 24;
constexpr std::size_t longest_h5parm_text = 1 << 20;

std::string without_padding(std::string_view text) {
  return std::string(trim(text.substr(0, text.find('\0'))));
}

/// Empty if there is no such attribute. Some writers store text as opaque bytes.
std::optional<std::string> text_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return {};
  const std::string action = fmt::format("read the attribute {}", name);
  const hdf5::Handle attribute(H5Aopen(object, name, H5P_DEFAULT), action);
  const hdf5::Handle type(H5Aget_type(attribute), action);
  const hssize_t count =
      H5Sget_simple_extent_npoints(hdf5::Handle(H5Aget_space(attribute), action));
  if (count == 0) return "";
  const H5T_class_t kind = H5Tget_class(type);
  if (count != 1 || (kind != H5T_STRING && kind != H5T_OPAQUE) ||
      H5Tget_size(type) > longest_h5parm_text)
    fail(ErrorKind::input, "the attribute {} should be one piece of text, and is not", name);
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    hdf5::check(H5Aread(attribute, type, static_cast<void*>(&text)), action);
    std::string copy = text != nullptr ? text : "";
    H5free_memory(text);
    return copy;
  }
  std::string text(H5Tget_size(type), '\0');
  hdf5::check(H5Aread(attribute, type, text.data()), action);
  return without_padding(text);
}

void visit_groups(hid_t parent, const std::function<void(const std::string&, hid_t)>& visit) {
  for (const std::string& name : hdf5::members(parent)) {
    const hdf5::Handle object(H5Oopen(parent, name.c_str(), H5P_DEFAULT), "open " + name);
    if (H5Iget_type(object) == H5I_GROUP) visit(name, object);
  }
}

bool is_solution_table(hid_t group) {
  return hdf5::exists(group, "val");
}

/// Writers pad its rows, so the members are read by name.
std::vector<SolutionSet::Source> sources_in(hid_t set) {
  if (!hdf5::exists(set, "source")) return {};
  const hdf5::Dataset table(set, "source");
  if (table.shape().size() != 1 || table.shape()[0] == 0) return {};
  table.require_stored();
  const std::size_t count = table.shape()[0];
  const auto read_member = [&](const char* name, hid_t type, void* to) {
    const hdf5::Handle row(H5Tcreate(H5T_COMPOUND, H5Tget_size(type)), "set up HDF5");
    H5Tinsert(row, name, 0, type);
    table.read({0}, table.shape(), row, to);
  };
  const int name_member = H5Tget_member_index(table.type(), "name");
  if (name_member < 0 || H5Tget_member_index(table.type(), "dir") < 0) return {};
  const hdf5::Handle text(H5Tget_member_type(table.type(), name_member), "read source");
  if (H5Tget_class(text) != H5T_STRING || H5Tis_variable_str(text) > 0) return {};
  const std::size_t width = H5Tget_size(text);
  std::string names(count * width, '\0');
  read_member("name", text, names.data());
  const hsize_t two = 2;
  std::vector<double> angles(2 * count);
  read_member("dir", hdf5::Handle(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, &two), "set up HDF5"),
              angles.data());
  std::vector<SolutionSet::Source> sources;
  sources.reserve(count);
  for (std::size_t row = 0; row < count; ++row) {
    sources.push_back({without_padding(std::string_view(names).substr(row * width, width)),
                       {angles[2 * row], angles[2 * row + 1]}});
  }
  return sources;
}

/// Which of `h5parm_axes` each axis of the values is.
std::vector<std::size_t> axis_order(const hdf5::Dataset& values) {
  const std::string text = text_attribute(values.id(), "AXES").value_or("");
  std::vector<std::size_t> order;
  for (const std::string_view name : split_words(text, ", ")) {
    const std::size_t axis = std::ranges::find(h5parm_axes, name) - h5parm_axes.begin();
    if (axis == h5parm_axes.size() || std::ranges::count(order, axis) > 0) {
      fail(ErrorKind::input, "its AXES are {}; each must be another of {}", quote(text),
           fmt::join(h5parm_axes, ", "));
    }
    order.push_back(axis);
  }
  if (order.size() != values.shape().size()) {
    fail(ErrorKind::input, "val has the shape {}, but its AXES are {}",
         hdf5::to_string(values.shape()), quote(text));
  }
  return order;
}

SolutionAxes axes_of(hid_t table) {
  const hdf5::Dataset values(table, "val");
  SolutionAxes axes;
  const std::array numbers = {&axes.times, &axes.frequencies};
  const std::array names = {&axes.antennas, &axes.directions, &axes.polarisations};
  hdf5::Shape shape;
  for (const std::size_t axis : axis_order(values)) {
    const hdf5::Dataset labels(table, std::string(h5parm_axes.at(axis)));
    if (axis < numbers.size()) {
      *numbers.at(axis) = labels.values<double>(longest_h5parm_axis);
    } else {
      for (const std::string& name : labels.strings(longest_h5parm_text))
        names.at(axis - numbers.size())->push_back(without_padding(name));
    }
    shape.push_back(axes.shape().at(axis));
  }
  values.require_shape(shape, "its axes");
  values.require_stored();
  if (hdf5::exists(table, "weight")) hdf5::Dataset(table, "weight").require_shape(shape, "val");
  return axes;
}

SolutionSet set_in(const std::string& name, hid_t group) {
  SolutionSet set = {.name = name};
  visit_groups(group, [&](const std::string& own, hid_t table) {
    if (!is_solution_table(table)) return;
    SolutionTable& it = set.tables.emplace_back(SolutionTable{own});
    try {
      it.type = text_attribute(table, "TITLE").value_or("");
      it.axes = axes_of(table);
    } catch (const Error& error) {
      it.fault = error.what();
    }
  });
  set.sources = sources_in(group);
  if (const auto peeled = text_attribute(group, peeled_attribute)) {
    const auto lines = split_words(*peeled, "\n");
    set.peeled.emplace(lines.begin(), lines.end());
  }
  return set;
}

/// Some times of a dataset, with its axes put in the order of SolutionAxes::shape().
template <typename T>
std::vector<T> read_in_order(const hdf5::Dataset& dataset, const std::vector<std::size_t>& order,
                             IndexRange times) {
  hdf5::Shape start(order.size());
  hdf5::Shape count = dataset.shape();
  std::array<std::size_t, 5> extents = {1, 1, 1, 1, 1};
  std::array<std::size_t, 5> strides = {};
  std::size_t size = 1;
  for (std::size_t axis = order.size(); axis-- > 0; size *= count[axis]) {
    if (order[axis] == 0) std::tie(start[axis], count[axis]) = std::pair(times.first, times.count);
    extents.at(order[axis]) = count[axis];
    strides.at(order[axis]) = size;
  }
  std::vector<T> stored(size);
  dataset.read(start, count, hdf5::memory_type<T>(), stored.data());
  if (std::ranges::is_sorted(order)) return stored;

  std::vector<T> sorted(size);
  std::array<std::size_t, 5> index = {};
  std::size_t from = 0;
  for (T& value : sorted) {
    value = stored[from];
    for (std::size_t axis = index.size(); axis-- > 0; index[axis] = 0) {
      from += strides[axis];
      if (++index[axis] < extents[axis]) break;
      from -= strides[axis] * extents[axis];
    }
  }
  return sorted;
}

}  // namespace

bool is_h5parm(const std::filesystem::path& path) try {
  std::error_code missing;
  if (!is_regular_file(path, missing) || !hdf5::is_hdf5(path)) return false;
  const hdf5::Lock lock;
  bool found = false;
  visit_groups(hdf5::open_file(path, hdf5::Locking::none), [&](const std::string&, hid_t set) {
    found = found || H5Aexists(set, "h5parm_version") > 0;
    if (found) return;
    visit_groups(set, [&](const std::string&, hid_t table) { found |= is_solution_table(table); });
  });
  return found;
} catch (const Error&) {
  return false;
}

struct H5parmReader::File {
  std::string name;
  hdf5::Handle file;
  std::vector<SolutionSet> sets;
};

H5parmReader::H5parmReader(const std::filesystem::path& path) : file_(std::make_unique<File>()) {
  file_->name = path.string();
  at_place(file_->name, [&] {
    if (access(path.c_str(), R_OK) != 0) fail(cause::of_errno(), "{}", std::strerror(errno));
    const hdf5::Lock lock;
    if (hdf5::is_hdf5(path)) {
      file_->file = hdf5::open_file(path);
      visit_groups(file_->file, [&](const std::string& name, hid_t group) {
        SolutionSet set = at_place(name, [&] { return set_in(name, group); });
        if (!set.tables.empty()) file_->sets.push_back(std::move(set));
      });
    }
    if (file_->sets.empty())
      fail(ErrorKind::input, "this is not an H5parm, or it has no table of solutions");
  });
}

H5parmReader::~H5parmReader() = default;

const std::vector<SolutionSet>& H5parmReader::sets() const {
  return file_->sets;
}

SolutionValues H5parmReader::read(const SolutionSet& set, const SolutionTable& table,
                                  IndexRange times) const {
  const hdf5::Lock lock;
  return at_place(file_->name, [&] {
    const std::string folder = fmt::format("{}/{}/", set.name, table.name);
    const hdf5::Dataset values(file_->file, folder + "val");
    const std::vector<std::size_t> order = axis_order(values);
    SolutionValues read = {read_in_order<double>(values, order, times)};
    if (hdf5::exists(file_->file, folder + "weight")) {
      read.weights = read_in_order<float>({file_->file, folder + "weight"}, order, times);
    } else {
      read.weights.assign(read.values.size(), 1);
    }
    return read;
  });
}

}  // namespace skymodel::io
