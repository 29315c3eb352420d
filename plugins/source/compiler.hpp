// Turns a source file and a trial's macros into device code, by way of the cache.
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
  std::string appendix;  // code that follows the file's

  std::string key() const;
};

class Compiler {
 public:
  // `choice` is "nvrtc", "nvcc" or "auto", which leaves to nvcc what NVRTC refuses.
  Compiler(SourceFile source, std::string choice);

  const SourceFile& source() const { return source_; }

  // Compiles these in parallel, and forgets all others. Failures are kept for get() to report.
  void compile_ahead(const std::vector<Build>& builds, unsigned threads);
  // Throws Failure with the compiler's message.
  const Compiled& get(const Build& build);

 private:
  Compiled compile(const Build& build) const noexcept;
  Compiled load_or_compile(const Build& build) const;
  Compiled run_compilers(const Build& build) const;
  void keep_ptx(const Build& build, const std::string& ptx) const;

  SourceFile source_;
  std::string choice_;
  Toolkit toolkit_ = find_toolkit();
  std::map<std::string, Compiled> compiled_;
};

}  // namespace ksweep::source
