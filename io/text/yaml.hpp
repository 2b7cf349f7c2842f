#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// YAML, and so JSON, as plain trees of text. Tags are ignored, so nothing is ever evaluated.

namespace skymodel::io {

struct YamlNode {
  enum class Kind { scalar, list, map };

  /// Null if this has no such entry.
  const YamlNode* find(std::string_view name) const;

  Kind kind = Kind::scalar;
  std::size_t line = 0;   ///< From 1.
  std::string key = {};   ///< If it is an entry of a map.
  std::string text = {};  ///< If it is a scalar.
  std::vector<YamlNode> children = {};
};

/// The first document.
YamlNode parse_yaml(std::string_view text);

/// Calls `take` with each entry of a file that is a map, and holds only one at a time.
void read_yaml_entries(const std::filesystem::path& path,
                       const std::function<void(const YamlNode&)>& take);

}  // namespace skymodel::io
