// nvcc takes whole programs, with a main and host headers, and gives just their device code.
#include <omp.h>

#include "support/atomic_file.hpp"
#include "support/capture.hpp"
#include "support/files.hpp"
#include "support/temporary_folder.hpp"
#include "toolkit.hpp"

namespace ksweep::source {

Compiled run_nvcc(const Toolkit& toolkit, const std::string& text, const Texts& options) {
  if (toolkit.nvcc.empty()) return {.log = "nvcc was not found; set CUDA_HOME to a CUDA toolkit"};
  const TemporaryFolder folder("nvcc");
  const std::string stem = folder.path() / "ksweep-source";
  write_file(stem + ".cu", text);
  Texts command{toolkit.nvcc,  "-cubin",     "--keep", "--keep-dir",
                folder.path(), stem + ".cu", "-o",     stem + ".out"};
  command.insert(command.end(), options.begin(), options.end());
  const Captured run =
      run_to_end({.arguments = command,
                  .resets_signals = true,
                  .takes_parents_cores = omp_get_proc_bind() != omp_proc_bind_false},
                 {.errors = Errors::captured});
  if (run.status != 0) return {.log = run.output};
  return {read_file(stem + ".out").value_or(""), read_file(stem + ".ptx").value_or(""), run.output};
}

}  // namespace ksweep::source
