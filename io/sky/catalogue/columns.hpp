#pragma once

#include <map>

#include "io/sky/catalogue/catalogue.hpp"

// Which of a catalogue's columns are which.

namespace skymodel::io {

struct ChosenColumn {
  std::string name = {};  ///< Empty: none, even if the table has one that would do.
  std::string unit = {};
  bool unit_is_default = false;  ///< A unit in the file then wins.
};

/// By the text table's name for each. Known catalogues may also have those in columns.cpp.
using ChosenColumns = std::map<std::string, ChosenColumn, std::less<>>;

/// From "ra=RAJ2000,flux=Fintwide[mJy]". Throws a usage Error for a name that is not the table's.
ChosenColumns parse_columns(std::string_view text);

struct CatalogueLayout {
  bool is_complete() const {
    return columns.contains("flux") && ((columns.contains("ra") && columns.contains("dec")) ||
                                        (columns.contains("deltax") && columns.contains("deltay")));
  }

  ChosenColumns columns = {};
  /// Columns of Stokes I, by frequency, in place of one flux.
  std::vector<std::pair<double, std::string>> listed = {};
  std::optional<double> frequency = {};
  bool is_known = false;       ///< It is a program's or a survey's.
  bool shapes_on_sky = false;  ///< Position angles are from true north.
  bool convolved = false;      ///< The sizes still hold the point spread function.
};

/// Of the columns that the table has: the user's, then a known catalogue's, and otherwise those
/// with the text table's own names.
CatalogueLayout layout_of(const Catalogue& table, const ChosenColumns& given);

}  // namespace skymodel::io
