// Runs bare files through the program.
#pragma once

#include "support/session.hpp"

namespace ksweep::test {

struct KernelSession : Session {
  KernelSession() { environment = {"XDG_CACHE_HOME=" + path("cache")}; }

  Finished run_file(const std::string& text, Arguments options = {}) const {
    write("k.cu", text);
    options.insert(options.begin(), {"run", "k.cu", "--samples", "3", "--device", "cuda:0"});
    return ksweep(options);
  }
  Finished run_kernel(const std::string& sweep, const std::string& code,
                      const Arguments& options = {}) const {
    return run_file("/* ksweep\n[sweep]\n" + sweep + "\n*/\n" + code, options);
  }
  // Of the first trial whose parameter has this value.
  std::string verdict(const std::string& name, const std::string& wanted) const {
    return value(
        "SELECT status || ': ' || coalesce(message, '') FROM results WHERE "
        "json_extract(params, '$." +
        name + "') = " + wanted);
  }
};

inline std::string example(const std::string& name) {
  return read_file(build_directory() / "tests/examples" / name);
}

}  // namespace ksweep::test
