#pragma once

#include "io/visibilities/ms/tables/table.hpp"
#include "io/visibilities/schedule.hpp"

// The tables that version 2 of the standard requires.

namespace skymodel::io::ms {

/// With the schedule's rows, which are yet to be filled.
Table create_main_table(const std::filesystem::path& folder, const Schedule& schedule);

/// Adds all the subtables, filled. HISTORY has one row.
void add_subtables(Table& set, const Schedule& schedule, const std::string& message,
                   const std::string& command_line);

}  // namespace skymodel::io::ms
