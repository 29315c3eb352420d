#include "cluster/container.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "support/capture.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;

// --bind has no way to write a colon or a comma. --mount has, but needs Singularity 3.9.
TextList bind_option(const std::string& source, const std::string& target, bool is_read_only) {
  if ((source + target).find_first_of(":,\"\\\n") == std::string::npos) {
    return {"--bind",
            source + (target == source ? "" : ":" + target) + (is_read_only ? ":ro" : "")};
  }
  const auto field = [](const std::string& text) {
    return '"' + join(split(text, '"'), "\"\"") + '"';
  };
  return {"--mount", fmt::format("type=bind,{},{}{}", field("source=" + source),
                                 field("destination=" + target), is_read_only ? ",ro" : "")};
}

// The host's would hide the image's own.
bool belongs_to_system(const fs::path& folder) {
  static const std::set<fs::path> system{"/",    "/bin",       "/dev",      "/dev/fd",  "/etc",
                                         "/lib", "/lib64",     "/usr",      "/usr/bin", "/usr/lib",
                                         "/var", "/usr/local", "/usr/lib64"};
  return system.contains(folder) || folder.native().starts_with("/proc");
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

// The C library must be the image's, and --nv brings the driver's. Every image has the C++
// runtime too, so only a compiler's own is brought along, as conda's or a module's.
bool image_provides(const std::string& name, const std::string& path) {
  static const std::set<std::string> always{"libc",  "libm",    "libmvec",   "libdl",  "libpthread",
                                            "librt", "libutil", "libresolv", "libcuda"};
  const std::string stem = name.substr(0, name.find('.'));
  const bool is_from_system = path.starts_with("/lib") || path.starts_with("/usr/lib");
  return always.contains(stem) || stem.starts_with("libnvidia") || stem.starts_with("ld-") ||
         (is_from_system && (stem == "libstdc++" || stem == "libgcc_s"));
}

// By name, from ldd's lines "NAME => PATH (ADDRESS)".
std::map<std::string, std::string> linked_libraries(TextList files) {
  files.insert(files.begin(), "ldd");
  std::map<std::string, std::string> libraries;
  for (const std::string& line : split(capture(files).output, '\n')) {
    const std::size_t arrow = line.find(" => /");
    if (arrow == std::string::npos) continue;
    const std::string name = fs::path(trim(line.substr(0, arrow))).filename();
    const std::string path = line.substr(arrow + 4, line.rfind(" (") - arrow - 4);
    if (!image_provides(name, path)) libraries.emplace(name, path);
  }
  return libraries;
}

}  // namespace

std::vector<TextList> bind_in_place(const TextList& paths) {
  // A link may lead out of every other bind, so its target is bound too.
  std::set<fs::path> places;
  for (const std::string& path : paths) {
    std::error_code ignored;
    for (const fs::path& place :
         {fs::path(path).lexically_normal(), fs::weakly_canonical(path, ignored)}) {
      places.insert(place.has_filename() ? place : place.parent_path());
    }
  }
  std::vector<TextList> options;
  fs::path enclosing;
  for (const fs::path& place : places) {
    if (place.empty() || belongs_to_system(place)) continue;
    if (!enclosing.empty() && is_inside(place, enclosing)) continue;
    enclosing = place;
    options.push_back(bind_option(place, place, false));
  }
  return options;
}

std::vector<TextList> bind_tree(const fs::path& programs, const Catalog& catalog) {
  std::vector<TextList> options{bind_option(programs.parent_path(), tree_in_container, true)};
  TextList files{programs / "ksweep", programs / "ksweep-worker"};
  for (const PluginInfo& plugin : catalog) {
    if (!is_script(plugin.path)) files.push_back(plugin.path);
  }
  for (const auto& [name, path] : linked_libraries(files)) {
    options.push_back(bind_option(path, fs::path(libraries_in_container) / name, true));
  }
  return options;
}

}  // namespace ksweep
