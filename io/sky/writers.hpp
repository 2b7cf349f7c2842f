#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "skymodel/sky_model.hpp"

// Models as text. A writer takes components whose positions are origins alone or offsets alone.

namespace skymodel::io {

using PutLine = std::function<void(std::string_view)>;

/// Each throws if the format cannot hold the component, and names what it cannot hold.
void require_writable_in_table(const Component& component);
void require_writable_in_list(const Component& component);

/// Each writes only the columns that the model needs.
Warnings write_table(const SkyModel& model, const PutLine& put);
Warnings write_list(const SkyModel& model, const PutLine& put);

/// Columns that are written together or not at all.
struct Columns {
  std::string names;  ///< With the separator that comes before them in the header.
  bool (*needed_by)(const Component&);  ///< Null if they are always written.
  std::function<std::string(const Component&)> cells;
};

/// Removes the columns that no component needs, and returns the names of the rest.
std::string choose_columns(std::vector<Columns>& columns, const SkyModel& model);

/// With commas between the cells.
std::string row_text(const std::vector<Columns>& columns, const Component& component);

/// Throws for what neither format can hold.
void require_writable_as_text(const Component& component);

/// Without the zeros at the end.
std::span<const double> significant_terms(const Spectrum& spectrum);

bool is_faraday_rotated(const Component& component);

/// The number that gives `value` when it is multiplied by `unit`, with no digit lost.
std::string number_text(double value, double unit = 1);

}  // namespace skymodel::io
