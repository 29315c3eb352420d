// Configuring a plugin beside a toolkit that does not suit the GPU.
#include <fmt/core.h>

#include "stand_in.hpp"
#include "support/catch.hpp"
#include "support/text.hpp"

namespace ksweep::test {
namespace {

struct Project : Session {
  Project(const std::string& release, const std::string& codes, const std::string& capability) {
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.22)\nproject(mine LANGUAGES CXX)\n"
          "find_package(ksweep REQUIRED)\n");
    add_program(*this, "bin/nvidia-smi", "echo " + capability);
    add_program(*this, "bin/nvcc",
                fmt::format("case $1 in --version) echo 'release {0}, V{0}.1';; "
                            "--list-gpu-code) printf 'sm_%s\\n' {1};; *) exit 1;; esac",
                            release, codes));
  }

  // CMake's messages come back on one line.
  Finished configure(const Arguments& options = {}) const {
    Arguments command = environment;
    command.insert(command.end(), {"env", "-u", "CUDACXX", "-u", "CUDAARCHS", "-u",
                                   "CMAKE_PREFIX_PATH", KSWEEP_CMAKE, "-S.", "-Bbuild",
                                   "-DCMAKE_PREFIX_PATH=" + build_directory().string()});
    command.insert(command.end(), options.begin(), options.end());
    Finished run = Process(command, root()).wait();
    run.err = join(split_words(run.err), " ");
    return run;
  }
};

TEST_CASE("a GPU that is too old for the toolkit ends configuring with remedies that work") {
  const Project project("13.0", "75 80 100 90", "7.0");
  const Finished run = project.configure();
  CHECK(run.status != 0);
  CHECK_THAT(run.err, contains("cannot compile for sm_70 (detected)") &&
                          contains("Install CUDA 12") && contains("-DKSWEEP_CUDA=OFF"));
  // So another toolkit on the PATH would be found.
  CHECK_THAT(read_file(project.path("build/CMakeCache.txt")), !contains(project.path("bin/nvcc")));
  CHECK(project.configure({"-DKSWEEP_CUDA=OFF"}).status == 0);
}

TEST_CASE("a GPU that is too new for the toolkit ends configuring with the newest PTX to name") {
  const Finished run = Project("12.4", "50 90 89", "12.0").configure();
  CHECK(run.status != 0);
  CHECK_THAT(run.err, contains("cannot compile for sm_120") && contains("-DKSWEEP_CUDA_ARCH=90,"));
}

TEST_CASE("a toolkit before CUDA 12 leaves a build for the CPU, whatever the GPU") {
  const Finished run = Project("11.5", "50 86", "8.9").configure();
  CHECK(run.status == 0);
  CHECK_THAT(run.err, contains("has no C++20") && contains("for the CPU only"));
}

}  // namespace
}  // namespace ksweep::test
