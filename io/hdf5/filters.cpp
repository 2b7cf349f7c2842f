#include "io/hdf5/filters.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

extern "C" {
#include <lzf.h>
}

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/hdf5/library.hpp"

namespace skymodel::io::hdf5 {
namespace {

constexpr H5Z_filter_t bitshuffle_filter = 32008;

struct Plugin {
  H5Z_filter_t id;
  std::string_view name;
  std::string_view debian_package;
};

constexpr std::array<Plugin, 5> known_plugins = {{
    {307, "bzip2", "hdf5-filter-plugin"},
    {32001, "blosc", "hdf5-filter-plugin-blosc-serial"},
    {32004, "LZ4", "hdf5-filter-plugin"},
    {bitshuffle_filter, "bitshuffle", "bitshuffle"},
    {32013, "ZFP", "hdf5-filter-plugin-zfp-serial"},
}};

struct Filter {
  Filter(hid_t creation, int index)
      : id(H5Pget_filter2(creation, index, &flags, &count, values.data(), name.size(), name.data(),
                          nullptr)) {}

  unsigned flags = 0;
  std::array<unsigned, 32> values = {};
  std::size_t count = values.size();
  std::array<char, 128> name = {};
  H5Z_filter_t id;
};

/// LZF's parameters are two version numbers and the size of a chunk in bytes.
herr_t set_lzf_parameters(hid_t creation, hid_t type, hid_t /*space*/) {
  std::array<hsize_t, H5S_MAX_RANK> chunk = {};
  const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data());
  hsize_t bytes = H5Tget_size(type);
  for (int axis = 0; axis < rank; ++axis) bytes *= chunk[axis];
  const std::array<unsigned, 3> values = {4, LZF_VERSION, static_cast<unsigned>(bytes)};
  return H5Pmodify_filter(creation, lzf_filter, H5Z_FLAG_OPTIONAL, values.size(), values.data());
}

/// Returns the new size, or 0 for failure. A chunk that would not shrink is stored as it is.
std::size_t apply_lzf(unsigned flags, std::size_t value_count, const unsigned* values,
                      std::size_t bytes, std::size_t* capacity, void** buffer) {
  const bool expanding = (flags & H5Z_FLAG_REVERSE) != 0;
  std::size_t room = expanding && value_count > 2 && values[2] > 0 ? values[2] : bytes;
  // An earlier filter may have made the chunk larger than the parameters say.
  for (; room > 0 && room <= UINT32_MAX; room *= 2) {
    void* const result = H5allocate_memory(room, false);
    if (result == nullptr) return 0;
    errno = 0;
    const unsigned size = (expanding ? lzf_decompress : lzf_compress)(
        *buffer, static_cast<unsigned>(bytes), result, static_cast<unsigned>(room));
    const bool too_small = size == 0 && expanding && errno == E2BIG;
    H5free_memory(size > 0 ? std::exchange(*buffer, result) : result);
    if (size > 0) *capacity = room;
    if (!too_small) return size;
  }
  return 0;
}

}  // namespace

void register_lzf() {
  const H5Z_class2_t lzf = {H5Z_CLASS_T_VERS, lzf_filter,         1,        1, "lzf",
                            nullptr,          set_lzf_parameters, apply_lzf};
  check(H5Zregister(&lzf), "register the LZF filter");
}

void require_filters(hid_t creation) {
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    const Filter filter(creation, index);
    if (H5Zfilter_avail(filter.id) > 0) continue;
    const auto* const plugin = std::ranges::find(known_plugins, filter.id, &Plugin::id);
    const bool known = plugin != known_plugins.end();
    fail(ErrorKind::unsupported,
         "it is compressed with HDF5 filter {} ({}), which is not installed. Install {}the Python "
         "package hdf5plugin, and set HDF5_PLUGIN_PATH to the folder that has the plugin",
         filter.id, known ? std::string(plugin->name) : quote(filter.name.data()),
         known ? fmt::format("the Debian package {} or ", plugin->debian_package) : "");
  }
}

void reset_filter_parameters(hid_t creation) {
  // Bitshuffle puts three values of its own in front of the user's each time a dataset is made.
  constexpr std::size_t added = 3;
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    const Filter filter(creation, index);
    if (filter.id != bitshuffle_filter || filter.count < added) continue;
    check(H5Pmodify_filter(creation, filter.id, filter.flags,
                           std::min(filter.count, filter.values.size()) - added,
                           &filter.values[added]),
          "set up bitshuffle");
  }
}

}  // namespace skymodel::io::hdf5
