#include "io/hdf5/dataset.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "io/hdf5/filters.hpp"

namespace skymodel::io::hdf5 {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{256} << 20;

/// The program that calls us may have called H5close(). After that, the identifier that was kept
/// means nothing, or another type.
template <typename Real>
hid_t complex_type() {
  static hid_t kept = H5I_INVALID_HID;
  const Handle pair(H5Tcreate(H5T_COMPOUND, 2 * sizeof(Real)), "set up HDF5");
  H5Tinsert(pair, "r", 0, memory_type<Real>());
  H5Tinsert(pair, "i", sizeof(Real), memory_type<Real>());
  if (H5Iis_valid(kept) <= 0 || H5Tequal(kept, pair) <= 0) kept = H5Tcopy(pair);
  return kept;
}

Shape chunk_of(hid_t creation) {
  if (creation == H5P_DEFAULT || H5Pget_layout(creation) != H5D_CHUNKED) return {};
  Shape chunk(H5S_MAX_RANK);
  chunk.resize(check(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()), "read the chunk shape"));
  return chunk;
}

Handle cache_for(const Shape& chunk, hid_t type, std::size_t chunks) {
  Handle access(H5Pcreate(H5P_DATASET_ACCESS), "set up HDF5");
  if (chunks == 0 || chunk.empty()) return access;
  std::size_t bytes = chunks * H5Tget_size(type);
  for (const hsize_t extent : chunk) bytes *= extent;
  // Slots are found by a hash of the chunk's position, and a clash evicts.
  H5Pset_chunk_cache(access, 8 * chunks + 1009, bytes, 0);
  return access;
}

Handle make_space(const Shape& shape) {
  return {shape.empty() ? H5Screate(H5S_SCALAR)
                        : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr),
          "describe an array"};
}

}  // namespace

std::string to_string(const Shape& shape) {
  return fmt::format("({})", fmt::join(shape, ", "));
}

double bytes_in(const Shape& shape, std::size_t element_bytes) {
  return std::accumulate(shape.begin(), shape.end(), static_cast<double>(element_bytes),
                         std::multiplies());
}

// clang-format off
template <> hid_t memory_type<double>() { return H5T_NATIVE_DOUBLE; }
template <> hid_t memory_type<float>() { return H5T_NATIVE_FLOAT; }
template <> hid_t memory_type<std::int64_t>() { return H5T_NATIVE_INT64; }
template <> hid_t memory_type<std::complex<float>>() { return complex_type<float>(); }
template <> hid_t memory_type<std::complex<double>>() { return complex_type<double>(); }
// clang-format on

bool exists(hid_t parent, const std::string& path) {
  if (H5Lexists(parent, path.c_str(), H5P_DEFAULT) <= 0) return false;
  const Handle object(H5Oopen(parent, path.c_str(), H5P_DEFAULT), "open " + path);
  if (H5Iget_type(object) != H5I_DATASET) return true;
  return H5Sget_simple_extent_type(Handle(H5Dget_space(object), "open " + path)) != H5S_NULL;
}

void require_stored_here(hid_t creation) {
  if (H5Pget_layout(creation) != H5D_VIRTUAL && H5Pget_external_count(creation) == 0) return;
  fail(ErrorKind::unsupported,
       "it is a virtual dataset or has external storage, and HDF5 reads missing parts of those as "
       "zeros; rewrite the file with pyuvdata");
}

std::filesystem::path file_of(hid_t object) {
  std::string name(check(H5Fget_name(object, nullptr, 0), "find a linked file"), '\0');
  H5Fget_name(object, name.data(), name.size() + 1);
  return name;
}

std::vector<std::string> members(hid_t group) {
  return names_in(group, H5Literate, "list a group");
}

Dataset::Dataset(hid_t file, const std::string& path, std::size_t cached_chunks) : path_(path) {
  if (!exists(file, path)) fail(ErrorKind::input, "the dataset {} is missing", path);
  at_place(path, [&] {
    dataset_ = Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT), "open it");
    describe();
    require_filters(creation_);
    require_stored_here(creation_);
    if (cached_chunks == 0) return;
    dataset_.close();  // Only the first opening sets the cache.
    dataset_ =
        Handle(H5Dopen2(file, path.c_str(), cache_for(chunk_, type_, cached_chunks)), "open it");
  });
}

Dataset::Dataset(hid_t file, std::string path, hid_t type, const Shape& shape, hid_t creation,
                 std::size_t cached_chunks)
    : path_(std::move(path)) {
  // A chunk may be larger than its dataset only if that can grow.
  const Shape chunk = chunk_of(creation);
  Shape largest = shape;
  for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
    if (chunk[axis] > shape[axis]) largest[axis] = H5S_UNLIMITED;
  }
  const Handle space = make_space(shape);
  if (largest != shape) {
    H5Sset_extent_simple(space, static_cast<int>(shape.size()), shape.data(), largest.data());
  }
  const Handle linking(H5Pcreate(H5P_LINK_CREATE), "set up HDF5");
  H5Pset_create_intermediate_group(linking, 1);
  // Never H5Dcreate_anon: HDF5 1.10 deletes such a dataset on closing, even after it was linked,
  // if its header has meanwhile left the cache.
  dataset_ = Handle(H5Dcreate2(file, path_.c_str(), type, space, linking, creation,
                               cache_for(chunk, type, cached_chunks)),
                    "create " + path_);
  describe();
}

void Dataset::describe() {
  type_ = Handle(H5Dget_type(dataset_), "read its type");
  creation_ = Handle(H5Dget_create_plist(dataset_), "read its layout");
  const Handle space(H5Dget_space(dataset_), "read its shape");
  shape_.resize(check(H5Sget_simple_extent_ndims(space), "read its shape"));
  H5Sget_simple_extent_dims(space, shape_.data(), nullptr);
  chunk_ = chunk_of(creation_);
}

void Dataset::close() {
  check(H5Dflush(dataset_), "write " + path_);
  dataset_.close();
}

bool Dataset::filtered() const {
  return H5Pget_nfilters(creation_) > 0;
}

void Dataset::require_stored() const {
  constexpr double best_compression = 10'000;
  const double claimed = bytes_in(shape_, H5Tget_size(type_));
  const hsize_t stored = H5Dget_storage_size(dataset_);
  if (claimed > static_cast<double>(stored) * (filtered() ? best_compression : 1)) {
    fail(ErrorKind::input,
         "{} claims the shape {}, but the file holds only {} bytes of it; the file is damaged or "
         "was never finished",
         path_, to_string(shape_), stored);
  }
}

void Dataset::require_shape(const Shape& expected, std::string_view because) const {
  if (shape_ != expected) {
    fail(ErrorKind::input, "{} has the shape {}, but by {} it should be {}", path_,
         to_string(shape_), because, to_string(expected));
  }
}

std::size_t Dataset::elements(const Shape& shape) {
  std::size_t count = 1;
  for (const hsize_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) return SIZE_MAX;
  }
  return count;
}

std::size_t Dataset::size_within(std::size_t limit) const {
  const std::size_t count = elements(shape_);
  if (count == 0 || count > limit) {
    fail(ErrorKind::input, "{} has the shape {}; it should hold {}", path_, to_string(shape_),
         limit == 1 ? "one value" : fmt::format("from 1 to {} values", limit));
  }
  return count;
}

std::pair<Shape, Shape> Dataset::rows(std::size_t first, std::size_t count) const {
  std::pair result(Shape(shape_.size()), shape_);
  result.first.at(0) = first;
  result.second.at(0) = count;
  return result;
}

/// The memory space has the selection's own shape, or HDF5 would map one element at a time.
std::pair<Handle, Handle> Dataset::select(const Shape& start, const Shape& count) const {
  Handle in_file(H5Dget_space(dataset_), "select from " + path_);
  if (!count.empty()) {
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
        "select from a dataset");
  }
  return {make_space(count), std::move(in_file)};
}

void Dataset::read(const Shape& start, const Shape& count, hid_t type, void* to) const {
  const auto [in_memory, in_file] = select(start, count);
  if (H5Dread(dataset_, type, in_memory, in_file, H5P_DEFAULT, to) < 0) fail_to("read " + path_);
}

void Dataset::write(const Shape& start, const Shape& count, hid_t type, const void* from) const {
  const auto [in_memory, in_file] = select(start, count);
  if (H5Dwrite(dataset_, type, in_memory, in_file, H5P_DEFAULT, from) < 0) {
    fail_to("write " + path_);
  }
}

std::vector<std::string> Dataset::strings(std::size_t limit) const {
  const std::size_t count = size_within(limit);
  const Shape start(shape_.size());
  std::vector<std::string> result;
  if (H5Tis_variable_str(type_) > 0) {
    std::vector<char*> pointers(count);
    read(start, shape_, type_, static_cast<void*>(pointers.data()));
    for (char* const text : pointers) {
      result.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return result;
  }

  // Old versions of pyuvdata wrote text as opaque bytes.
  if (const H5T_class_t kind = H5Tget_class(type_); kind != H5T_STRING && kind != H5T_OPAQUE) {
    fail(ErrorKind::input, "{} should be text, and is not", path_);
  }
  const std::size_t width = H5Tget_size(type_);
  if (width > most_text_bytes / count) {
    fail(ErrorKind::input, "{} claims strings of {} bytes; the limit is {} in all", path_, width,
         most_text_bytes);
  }
  std::string all(width * count, '\0');
  read(start, shape_, type_, all.data());
  for (std::size_t index = 0; index < count; ++index) {
    std::string& text = result.emplace_back(all, index * width, width);
    text.erase(text.find_last_not_of('\0') + 1);
  }
  return result;
}

std::string optional_text(hid_t file, const std::string& path) {
  return exists(file, path) ? Dataset(file, path).string() : "";
}

Dataset put_strings(hid_t file, const std::string& path, const std::vector<std::string>& values,
                    const Shape& shape) {
  std::size_t width = 1;
  for (const std::string& value : values) width = std::max(width, value.size());
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(width - value.size(), '\0');

  const Handle type(H5Tcopy(H5T_C_S1), "set up HDF5");
  H5Tset_size(type, width);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  Dataset dataset(file, path, type, shape);
  dataset.write(Shape(shape.size()), shape, type, padded.data());
  return dataset;
}

}  // namespace skymodel::io::hdf5
