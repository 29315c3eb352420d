// nvcc takes whole programs, with a main and host headers.
#include <omp.h>

#include "support/atomic_file.hpp"
#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/temporary_folder.hpp"
#include "toolkit.hpp"

namespace ksweep::source {

namespace {

namespace fs = std::filesystem;

Compiled run(const Toolkit& toolkit, const std::string& text, const Texts& kind,
             const Texts& options) {
  if (toolkit.nvcc.empty()) return {.log = "nvcc was not found; set CUDA_HOME to a CUDA toolkit"};
  const TemporaryFolder folder("nvcc");
  const std::string stem = folder.path() / "ksweep-source";
  write_file(stem + ".cu", text);
  Texts command{toolkit.nvcc, "--keep", "--keep-dir", folder.path(),
                stem + ".cu", "-o",     stem + ".out"};
  command.insert(command.end(), kind.begin(), kind.end());
  // A library from outside the toolkit has its headers beside it.
  for (const fs::path library : toolkit.libraries) {
    command.push_back("-Xcompiler=-idirafter" + (library.parent_path() / "../include").string());
  }
  command.insert(command.end(), options.begin(), options.end());
  const Captured nvcc =
      run_to_end({.arguments = command,
                  .resets_signals = true,
                  .takes_parents_cores = omp_get_proc_bind() != omp_proc_bind_false},
                 {.errors = Errors::captured});
  if (nvcc.status != 0) return {.log = nvcc.output};
  return {read_file(stem + ".out").value_or(""), read_file(stem + ".ptx").value_or(""),
          nvcc.output};
}

}  // namespace

Compiled run_nvcc(const Toolkit& toolkit, const std::string& text, const Texts& options) {
  return run(toolkit, text, {"-cubin"}, options);
}

// Nothing but the entry points is exported, so that each loaded copy has its own variables, and so
// that main and what only it needs are dropped.
Compiled build_library(const Toolkit& toolkit, const std::string& text, const Texts& options) {
  Texts kind{"-shared", "--cudart=none", "-Xlinker=--gc-sections,--as-needed",
             "-Xcompiler=-O3,-fPIC,-fvisibility=hidden,-fno-gnu-unique,-ffunction-sections"};
  for (const fs::path library : toolkit.libraries) {
    const std::string folder = library.parent_path();
    kind.insert(kind.end(),
                {"-L" + folder, "-l:" + library.filename().string(), "-Xlinker=-rpath," + folder});
  }
  return run(toolkit, text, kind, options);
}

}  // namespace ksweep::source
