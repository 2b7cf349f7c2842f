#include "io/hdf5/copy.hpp"

#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/hdf5/dataset.hpp"

namespace skymodel::io::hdf5 {
namespace {

constexpr int deepest_group = 32;

/// A reference is an address in its own file, so a copy of it would point at nothing.
void refuse_references(hid_t type) {
  if (H5Tdetect_class(type, H5T_REFERENCE) > 0) {
    fail(ErrorKind::unsupported,
         "it holds HDF5 object references, which are no part of UVH5 and would be lost; rewrite "
         "the file with pyuvdata");
  }
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* kept) {
    static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names), "list attributes");
  return names;
}

void copy_attribute(hid_t from, hid_t to, const std::string& name) {
  const std::string action = "copy the attribute " + quote(name);
  const Handle source(H5Aopen(from, name.c_str(), H5P_DEFAULT), action);
  const Handle type(H5Tcopy(Handle(H5Aget_type(source), action)), action);
  refuse_references(type);
  const Handle space(H5Aget_space(source), action);
  const Handle copy(H5Acreate2(to, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), action);
  std::vector<char> bytes(H5Tget_size(type) * check(H5Sget_simple_extent_npoints(space), action));
  if (bytes.empty()) return;
  check(H5Aread(source, type, bytes.data()), action);
  check(H5Awrite(copy, type, bytes.data()), action);
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, bytes.data());
}

void copy_soft_link(hid_t from, hid_t to, const char* name, std::size_t size) {
  std::string target(size, '\0');
  check(H5Lget_val(from, name, target.data(), size, H5P_DEFAULT), "read the link");
  check(H5Lcreate_soft(target.c_str(), to, name, H5P_DEFAULT, H5P_DEFAULT), "copy the link");
}

void copy_leaf(hid_t from, hid_t to, const char* name, hid_t object) {
  if (H5Iget_type(object) == H5I_DATASET) refuse_references(Handle(H5Dget_type(object), "copy it"));
  for (const std::string& attribute : attribute_names(object)) {
    const Handle opened(H5Aopen(object, attribute.c_str(), H5P_DEFAULT), "copy it");
    refuse_references(Handle(H5Aget_type(opened), "copy it"));
  }
  check(H5Ocopy(from, name, to, name, H5P_DEFAULT, H5P_DEFAULT), "copy it");
}

// What an external link points to is copied in, so that the copy stands alone and nothing is ever
// written through the link.
void copy_group(hid_t from, hid_t to, const std::string& prefix,
                const std::set<std::string>& left_out) {
  if (std::ranges::count(prefix, '/') > deepest_group) {
    fail(ErrorKind::input, "its groups are nested more than {} deep, or in a loop", deepest_group);
  }
  at_place("/" + prefix, [&] { copy_attributes(from, to); });
  for (const std::string& name : members(from)) {
    const std::string path = prefix + name;
    if (left_out.contains(path)) continue;
    const bool leads_to_gap = std::ranges::any_of(
        left_out, [&](const std::string& gap) { return gap.starts_with(path + "/"); });

    Handle group;
    at_place(quote(path), [&] {
      H5L_info_t link;
      check(H5Lget_info(from, name.c_str(), &link, H5P_DEFAULT), "read the link");
      if (link.type == H5L_TYPE_SOFT && !leads_to_gap) {
        return copy_soft_link(from, to, name.c_str(), link.u.val_size);
      }
      Handle object(H5Oopen(from, name.c_str(), H5P_DEFAULT), "open it");
      if (H5Iget_type(object) != H5I_GROUP) return copy_leaf(from, to, name.c_str(), object);
      group = std::move(object);
    });
    if (group < 0) continue;
    const Handle copy(H5Gcreate2(to, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                      "create " + quote(path));
    copy_group(group, copy, path + "/", left_out);
  }
}

}  // namespace

void copy_attributes(hid_t from, hid_t to) {
  for (const std::string& name : attribute_names(from)) copy_attribute(from, to, name);
}

void copy_file(hid_t from, hid_t to, const std::set<std::string>& left_out) {
  copy_group(from, to, "", left_out);
}

}  // namespace skymodel::io::hdf5
