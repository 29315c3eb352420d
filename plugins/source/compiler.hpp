// Turns a source file and a trial's macros into loadable code, by way of the cache.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "source_file.hpp"
#include "toolkit.hpp"

namespace ksweep::source {

// What one build of a file differs in from another.
struct Build {
  std::string architecture;  // as "sm_90"
  std::map<std::string, std::string> macros;
  std::map<std::string, std::string> late_macros;  // for the appendix alone
  std::string prelude;                             // code before the macros
  std::string appendix;                            // code that follows the file's
  bool is_for_host = false;  // gives a shared library, and otherwise only device code

  std::string key() const;
};

// Makes nvcc build for this architecture and no other.
std::string target_option(const std::string& architecture);

class Compiler {
 public:
  // `choice` is "nvrtc", "nvcc" or "auto", which leaves to nvcc what NVRTC refuses.
  Compiler(SourceFile source, std::string choice);

  const Toolkit& toolkit() const { return toolkit_; }

  // Compiles these in parallel, and forgets all others. Failures are kept for get() to report.
  void compile_ahead(const std::vector<Build>& builds, unsigned threads);
  bool compiles(const Build& build) { return !find(build).binary.empty(); }
  // Throws Failure with the compiler's message, which skips the trial if it is of a hardware limit.
  const Compiled& get(const Build& build);

 private:
  const Compiled& find(const Build& build);
  Compiled compile(const Build& build) const noexcept;
  Compiled load_or_compile(const Build& build) const;
  Compiled run_for_best_target(Build build) const;
  Compiled run_compilers(const Build& build) const;
  void keep_ptx(const Build& build, const std::string& ptx) const;

  SourceFile source_;
  std::string choice_;
  Toolkit toolkit_ = find_toolkit();
  std::map<std::string, Compiled> compiled_;
};

}  // namespace ksweep::source
