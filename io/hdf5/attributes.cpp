#include "io/hdf5/attributes.hpp"

#include "core/base/fail.hpp"

namespace skymodel::io::hdf5 {

std::optional<std::string> text_attribute(hid_t object, const char* name) {
  constexpr std::size_t longest = 1 << 24;
  if (H5Aexists(object, name) <= 0) return {};
  const std::string action = fmt::format("read the attribute {}", name);
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT), action);
  const Handle type(H5Aget_type(attribute), action);
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), action));
  if (count == 0) return "";
  const H5T_class_t kind = H5Tget_class(type);
  if (count != 1 || (kind != H5T_STRING && kind != H5T_OPAQUE) || H5Tget_size(type) > longest)
    fail(ErrorKind::input, "the attribute {} should be one piece of text, and is not", name);
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&text)), action);
    std::string copy = text != nullptr ? text : "";
    H5free_memory(text);
    return copy;
  }
  std::string text(H5Tget_size(type), '\0');
  check(H5Aread(attribute, type, text.data()), action);
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

void put_string_attribute(hid_t object, const char* name, const char* text) {
  const std::string action = fmt::format("write the attribute {}", name);
  const Handle type(H5Tcopy(H5T_C_S1), action);
  H5Tset_size(type, H5T_VARIABLE);
  const Handle space(H5Screate(H5S_SCALAR), action);
  const Handle attribute(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT), action);
  check(H5Awrite(attribute, type, static_cast<const void*>(&text)), action);
}

}  // namespace skymodel::io::hdf5
