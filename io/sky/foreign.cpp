// Formats that skymodel does not read, recognised so that they can be refused by name.

#include <array>

#include "core/base/text.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

struct Magic {
  std::string_view bytes;
  std::string_view name;
};

constexpr auto magics = std::to_array<Magic>({
    {"\x89HDF\r\n", "an HDF5 file (visibilities, or a pyradiosky skyh5 model)"},
    {"PK\x03\x04", "a zip archive or a spreadsheet workbook"},
    {"\xD0\xCF\x11\xE0", "a spreadsheet workbook"},
});

/// `line` is in lower case, without blanks.
std::optional<std::string_view> format_shown_by(std::string_view line) {
  if (line.starts_with("#format=") && contains(line, "ra") && contains(line, "dec")) {
    return "an OSKAR sky model";
  }
  if (line.starts_with("#format:") && contains(line, "ra_")) return "a Tigger sky model";
  if (line.starts_with("source_id") && contains(line, "ra_")) return "a pyradiosky catalogue";
  if (line.starts_with("comp_type:") || contains(line, "\"comp_type\":")) {
    return "a hyperdrive source list";
  }
  if (line.starts_with("#ra,dec,i,q,u,v,freq0") ||
      (line.starts_with("#ra(deg),dec(deg),i(jy)") && contains(line, "ref.freq."))) {
    return "an OSKAR sky model";
  }
  return {};
}

}  // namespace

std::optional<std::string_view> foreign_binary_format(std::string_view first_bytes) {
  for (const Magic& magic : magics) {
    if (first_bytes.starts_with(magic.bytes)) return magic.name;
  }
  return {};
}

std::optional<std::string_view> foreign_text_format(Head head) {
  for (const std::string& line : head) {
    std::string squeezed = lower_case(line);
    std::erase_if(squeezed, is_blank);
    if (const auto name = format_shown_by(squeezed)) return name;
  }
  return {};
}

}  // namespace skymodel::io
