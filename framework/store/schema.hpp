// The database's private tables and public views.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "store/sqlite.hpp"

namespace ksweep {

// "kswp", in the file's header.
constexpr std::uint32_t application_id = 0x6B737770;

// Element i takes the tables from format version i to i + 1. A released one is never edited, and
// a change to a view needs a new one too, if only an empty one.
std::span<const std::string_view> migrations();

// Runs the steps that the database lacks, and makes the views anew, all in one transaction.
void migrate(const Connection& database, std::span<const std::string_view> steps = migrations());

}  // namespace ksweep
