// What several commands need.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/catalog.hpp"
#include "report/table.hpp"

namespace ksweep {

std::string version_and_build();
// As CMake names them: "75", "90a-real".
TextList built_architectures();

// A line on standard error.
void tell(const std::string& message);

std::string database_path(const Arguments& arguments);
// Tells what is wrong with any plugin.
Catalog load_catalog(const Arguments& arguments);

constexpr Option format_option{"format", "FORMAT",
                               "table (the default), csv, json, markdown or latex"};
Format chosen_format(const Arguments& arguments);

// The value of an option that takes a whole number of at least 0.
std::size_t count_option(const Arguments& arguments, const std::string& name, std::size_t fallback);
// Splits NAME=VALUE.
std::pair<std::string, std::string> name_and_value(const std::string& option,
                                                   const std::string& text);

}  // namespace ksweep
