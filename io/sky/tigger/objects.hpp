#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The objects that Tigger keeps in the attributes of HTML tags.

namespace skymodel::io {

struct TiggerObject {
  std::string type = {};
  std::string name = {};   ///< Empty for an argument that is known by its place.
  std::string value = {};  ///< A Python literal, as text.
  std::vector<TiggerObject> arguments = {};
};

/// Calls `take` with each object of type Source, and puts its line in front of any Error.
void visit_tigger_sources(std::string_view html,
                          const std::function<void(const TiggerObject&)>& take);

}  // namespace skymodel::io
