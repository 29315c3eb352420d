#include "graph_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <iostream>
#include <ksweep/graph/save.hpp>

namespace ksweep::command {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = "ksweep-command-graphs-";

graph::LoadOptions options_for(const Context& context, const std::string& extension) {
  const auto is_set = [&](const char* name) {
    if (!context.has(name)) return false;
    for (const ksweep_value& param : context.params()) {
      if (param.name != std::string_view(name) || param.type == KSWEEP_BOOLEAN) continue;
      fail(name, " must be true or false");
    }
    return context.flag(name);
  };
  using Weights = graph::OutputFormat::Weights;
  const Weights weights = graph::output_format("graph" + extension).weights;
  return {.seed = context.seed(),
          .directed = is_set("directed"),
          .weighted =
              weights == Weights::always || (weights == Weights::optional && is_set("weighted"))};
}

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A worker that is killed on a time-out cannot clean up, but it does lose its lock. An empty folder
// may be one whose maker is about to lock it.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(folder_prefix)) continue;
    const int folder = open_folder(entry.path());
    if (folder < 0) continue;
    struct stat status{};
    if (fstat(folder, &status) == 0 && status.st_uid == getuid() && !fs::is_empty(entry, ignored) &&
        flock(folder, LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(entry, ignored);
    }
    close(folder);
  }
}

}  // namespace

GraphFiles::~GraphFiles() {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove_all(folder_, ignored);
  if (lock_ >= 0) close(lock_);
}

std::string GraphFiles::check(const Context& context, const std::string& extension) {
  const std::string spec = context.text("graph");
  if (spec == no_graph) {
    fail("{graph", extension,
         "} needs a graph; add one to the sweep's params, as graph = \"kron:20\"");
  }
  graph::check_spec(spec, options_for(context, extension));
  return "graph" + extension;
}

std::string GraphFiles::convert(Setup& setup, const std::string& extension) {
  if (folder_.empty()) make_folder();
  if (fs::exists(path(extension))) return path(extension);
  const std::string spec = setup.text("graph");
  try {
    const auto [graph, names, report] = graph::load_graph(spec, options_for(setup, extension));
    if (!report.summary().empty()) std::cerr << spec + ": " + report.summary() + '\n';
    graph::save_graph(graph, names, path(extension));
    setup.hash_input(graph.offset_array().data(), graph.offset_array().size_bytes());
    setup.hash_input(graph.neighbour_array().data(), graph.neighbour_array().size_bytes());
    setup.work(static_cast<double>(graph.edge_count()), "edges");
  } catch (const graph::NotEnoughMemory& shortage) {
    out_of_memory(shortage.what());
  }
  return path(extension);
}

void GraphFiles::make_folder() {
  const fs::path parent = fs::absolute(fs::temp_directory_path());
  remove_abandoned_folders(parent);
  std::string name = parent / (std::string(folder_prefix) + "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    fail("cannot make a folder in ", parent, " for the graph; set TMPDIR to a writable one");
  }
  folder_ = name;
  lock_ = open_folder(folder_);
  flock(lock_, LOCK_EX);
}

}  // namespace ksweep::command
