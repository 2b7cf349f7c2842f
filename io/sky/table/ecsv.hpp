#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/cells.hpp"
#include "io/text/yaml.hpp"

// Astropy's ECSV: a text table whose comments are YAML that gives its units and its frame.

namespace skymodel::io {

bool is_ecsv(std::span<const std::string> head);

struct EcsvHeader {
  /// Throws for a column that the YAML lacks.
  std::string unit_of(const std::string& column) const;
  void require_no_mask(const std::string& column) const;
  /// The name and the equinox: those of the SkyCoord that it is part of, or else the table's.
  std::pair<std::string, std::optional<double>> frame_of(std::string_view column) const;

  YamlNode yaml;
  std::size_t line;  ///< That of the names.
  Separator separator;
  std::vector<std::string> names = {};
  std::map<std::string, std::string> units = {};  ///< By name, in lower case.
};

EcsvHeader read_ecsv(const std::filesystem::path& path);

}  // namespace skymodel::io
