#pragma once

#include "pictures/evidence.hpp"

namespace skymodel::pictures {

/// Each is plain text, from anywhere.
struct Account {
  std::string title;
  std::string command;
  std::string summary;
  std::vector<std::string> warnings;
};

/// One page of HTML, which runs no script and fetches nothing.
std::string page_of(const Account& account, const Evidence& evidence);

}  // namespace skymodel::pictures
