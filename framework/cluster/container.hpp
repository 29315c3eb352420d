// What an Apptainer or Singularity container must be shown of the host.
#pragma once

#include <filesystem>
#include <vector>

#include "core/catalog.hpp"

namespace ksweep {

// Where an image that has no ksweep sees the host's, and the libraries that it needs.
constexpr const char* tree_in_container = "/ksweep/tree";
constexpr const char* libraries_in_container = "/ksweep/libraries";

// Options of `apptainer exec` that show these files and folders at their own paths.
std::vector<TextList> bind_in_place(const TextList& paths);

// The same for the tree that holds `programs`, with what it and the plugins are linked to.
std::vector<TextList> bind_tree(const std::filesystem::path& programs, const Catalog& catalog);

}  // namespace ksweep
