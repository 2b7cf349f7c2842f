#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/library.hpp"

namespace skymodel::io::hdf5 {

using Shape = std::vector<hsize_t>;

/// "(3169, 8, 4)"
std::string to_string(const Shape& shape);

/// The size of an array, as a double so that no shape overflows it.
double bytes_in(const Shape& shape, std::size_t element_bytes);

/// The memory type of double, float, std::int64_t, or a std::complex, which is the
/// compound {r, i}.
template <typename T>
hid_t memory_type();

/// Whether `path` is there, and is not a dataset with a null dataspace.
bool exists(hid_t parent, const std::string& path);

/// Refuses a dataset, given its creation properties, whose values lie in other files.
void require_stored_here(hid_t creation);

/// The file that holds an object, which an external link may have led to.
std::filesystem::path file_of(hid_t object);

/// The names that H5Literate or H5Aiterate2 finds in an object.
std::vector<std::string> names_in(hid_t object, auto iterate, std::string_view action) {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*object*/, const char* name, const auto* /*info*/, void* kept) {
    static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return herr_t{0};
  };
  check(iterate(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names), action);
  return names;
}

/// The names in a group.
std::vector<std::string> members(hid_t group);

/// Errors name the dataset.
class Dataset {
 public:
  /// `cached_chunks` of them stay decompressed between calls; 0 leaves HDF5's default.
  Dataset(hid_t file, const std::string& path, std::size_t cached_chunks = 0);

  /// Creates a dataset, and any groups above it.
  Dataset(hid_t file, std::string path, hid_t type, const Shape& shape,
          hid_t creation = H5P_DEFAULT, std::size_t cached_chunks = 0);

  void close();

  hid_t id() const { return dataset_; }
  const std::string& path() const { return path_; }
  const Shape& shape() const { return shape_; }
  const Shape& chunk() const { return chunk_; }  ///< Empty unless it is stored in chunks.
  hid_t type() const { return type_; }
  bool filtered() const;

  /// Refuses a shape that claims far more than the file stores.
  void require_stored() const;
  void require_shape(const Shape& expected, std::string_view because) const;

  void read(const Shape& start, const Shape& count, hid_t type, void* to) const;
  void write(const Shape& start, const Shape& count, hid_t type, const void* from) const;

  /// Entries [first, first + count) along the first axis.
  template <typename T>
  void read_rows(std::size_t first, std::size_t count, std::vector<T>& to) const {
    const auto [start, extent] = rows(first, count);
    to.resize(elements(extent));
    read(start, extent, memory_type<T>(), to.data());
  }

  template <typename T>
  void write_rows(std::size_t first, std::size_t count, const std::vector<T>& from) const {
    const auto [start, extent] = rows(first, count);
    write(start, extent, memory_type<T>(), from.data());
  }

  /// Every element, provided that there are at most `limit`.
  template <typename T>
  std::vector<T> values(std::size_t limit) const {
    std::vector<T> all(size_within(limit));
    read(Shape(shape_.size()), shape_, memory_type<T>(), all.data());
    return all;
  }

  template <typename T>
  T scalar() const {
    return values<T>(1).front();
  }

  std::vector<std::string> strings(std::size_t limit) const;
  std::string string() const { return strings(1).front(); }

 private:
  static std::size_t elements(const Shape& shape);
  std::size_t size_within(std::size_t limit) const;
  std::pair<Shape, Shape> rows(std::size_t first, std::size_t count) const;
  std::pair<Handle, Handle> select(const Shape& start, const Shape& count) const;
  void describe();

  std::string path_;
  Handle dataset_;
  Handle type_;
  Handle creation_;
  Shape shape_;
  Shape chunk_;
};

/// Empty if there is no such dataset.
std::string optional_text(hid_t file, const std::string& path);

/// Writes a whole dataset.
template <typename T>
void put(hid_t file, const std::string& path, const std::vector<T>& values, const Shape& shape) {
  const Dataset dataset(file, path, memory_type<T>(), shape);
  dataset.write(Shape(shape.size()), shape, memory_type<T>(), values.data());
}

/// The same for fixed-length strings.
Dataset put_strings(hid_t file, const std::string& path, const std::vector<std::string>& values,
                    const Shape& shape);

}  // namespace skymodel::io::hdf5
