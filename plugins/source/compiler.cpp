#include "compiler.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <ksweep/sdk/failure.hpp>
#include <thread>
#include <utility>
#include "support/atomic_file.hpp"
#include "support/disk_cache.hpp"
#include "support/environment.hpp"
#include "support/hash.hpp"

namespace ksweep::source {
namespace {

namespace fs = std::filesystem;

std::string quoted_path(const std::string& path) {
  std::string text = "\"";
  for (const char character : path) {
    if (character == '"' || character == '\\') text += '\\';
    text += character == '\n' ? '?' : character;
  }
  return text + '"';
}

// Macros are not given as -D: nvcc splits those at commas, and would apply them to its own headers.
std::string definitions(const std::map<std::string, std::string>& macros) {
  std::string text;
  for (const auto& [name, value] : macros) {
    text += join({"#define", name, value}, " ") + '\n';
  }
  return text;
}

// A #define in the file wins with a mere warning, and every trial would run the same code.
void refuse_redefinitions(const Build& build, const std::string& log) {
  for (const auto& macro : build.macros) {
    const std::string& name = macro.first;
    for (const std::string& line : split_words(log, "\n")) {
      if (!contains(line, "redefin")) continue;
      if (!contains(line, '"' + name + '"') && !contains(line, '\'' + name + '\'')) continue;
      fail("the file defines ", name, " itself, so sweeping it does nothing; put its #define ",
           "between #ifndef ", name, " and #endif");
    }
  }
}

// A table shows only a message's start, so that is where the first error belongs.
std::string message_of(std::string log, const std::string& folder) {
  for (std::size_t at = 0; folder.size() > 1 && (at = log.find(folder, at)) != std::string::npos;) {
    log.erase(at, folder.size());
  }
  const std::size_t error = std::min(log.find(" error:"), log.find(" error "));
  if (error != std::string::npos) log.erase(0, log.rfind('\n', error) + 1);
  return trim(log).empty() ? "the compiler gave no device code" : std::string(trim(log));
}

bool is_of_hardware_limit(const std::string& log) {
  constexpr std::string_view signs[] = {"uses too much ",
                                        "Insufficient registers",
                                        "Register allocation failed",
                                        "not supported on .target",
                                        "requires .target",
                                        "not supported for this GPU architecture"};
  const std::string first_error = log.substr(0, log.find('\n'));
  return std::ranges::any_of(signs, [&](auto sign) { return contains(first_error, sign); });
}

}  // namespace

std::string Build::key() const {
  return join({architecture, prelude, definitions(macros), definitions(late_macros), appendix},
              "\n");
}

std::string target_option(const std::string& architecture) {
  return "--generate-code=arch=compute" + architecture.substr(2) + ",code=" + architecture;
}

Compiler::Compiler(SourceFile source, std::string choice)
    : source_(std::move(source)), choice_(std::move(choice)) {}

void Compiler::compile_ahead(const std::vector<Build>& builds, unsigned threads) {
  std::map<std::string, Compiled> earlier = std::exchange(compiled_, {});
  std::vector<std::pair<const Build*, Compiled*>> jobs;
  for (const Build& build : builds) {
    compiled_.insert(earlier.extract(build.key()));
    const auto [place, is_new] = compiled_.try_emplace(build.key());
    if (is_new) jobs.emplace_back(&build, &place->second);
  }
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, jobs.size()));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (std::size_t i = next++; i < jobs.size(); i = next++) {
        *jobs[i].second = compile(*jobs[i].first);
      }
    });
  }
}

const Compiled& Compiler::find(const Build& build) {
  Compiled& compiled = compiled_[build.key()];
  if (compiled.binary.empty() && compiled.log.empty()) compiled = compile(build);
  return compiled;
}

const Compiled& Compiler::get(const Build& build) {
  const Compiled& compiled = find(build);
  if (!compiled.binary.empty()) return compiled;
  if (is_of_hardware_limit(compiled.log)) skip(compiled.log);
  fail(compiled.log);
}

Compiled Compiler::compile(const Build& build) const noexcept {
  try {
    Compiled compiled = load_or_compile(build);
    keep_ptx(build, compiled.ptx);
    return compiled;
  } catch (const std::exception& error) {
    return {.log = error.what()};
  }
}

Compiled Compiler::load_or_compile(const Build& build) const {
  const std::string key =
      wide_hash(join({source_.path, source_.hash, choice_, toolkit_.identity, build.key()}, "\n"));
  const DiskCache cache("kernels");
  if (const auto entry = cache.load(key, 2))
    return {std::string(entry->parts[0]), std::string(entry->parts[1])};
  Compiled compiled = run_for_best_target(build);
  if (compiled.binary.empty()) {
    fail(message_of(compiled.log, fs::path(source_.path).parent_path().string() + '/'));
  }
  refuse_redefinitions(build, compiled.log);
  if (!source_.is_current()) fail("the file or a header was edited during the campaign; run again");
  if (source_.is_hash_complete) cache.store(key, {compiled.binary, compiled.ptx});
  return compiled;
}

// Code for sm_90a runs on no later GPU and has other limits, so that is only for code that needs
// it.
Compiled Compiler::run_for_best_target(Build build) const {
  constexpr std::string_view signs[] = {
      "wgmma", "tcgen05", "__CUDA_ARCH_FEAT_", "__CUDA_ARCH_SPECIFIC__", "cutlass/", "cute/"};
  if (std::stoi(build.architecture.substr(3)) < 90) return run_compilers(build);
  if (std::ranges::none_of(signs, [&](auto sign) { return contains(source_.code, sign); })) {
    Compiled portable = run_compilers(build);
    if (!portable.binary.empty() || !contains(portable.log, " .target")) return portable;
  }
  build.architecture += 'a';
  return run_compilers(build);
}

Compiled Compiler::run_compilers(const Build& build) const {
  const std::string text = build.prelude + definitions(build.macros) + "#line 1 " +
                           quoted_path(source_.path) + '\n' + source_.text + "\n\n" +
                           definitions(build.late_macros) + build.appendix;
  Texts options = source_.options;
  const bool has_architecture = std::ranges::any_of(options, [](const std::string& option) {
    return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
  });
  if (build.is_for_host) {
    if (!has_architecture) options.push_back(target_option(build.architecture));
    if (mentions(source_.code, "omp")) options.emplace_back("-Xcompiler=-fopenmp");
    return build_library(toolkit_, text, options);
  }
  if (!has_architecture) options.push_back("--gpu-architecture=" + build.architecture);
  if (choice_ == "nvcc") return run_nvcc(toolkit_, text, options);
  Compiled compiled = run_nvrtc(toolkit_, source_.path, text, options);
  // A sweep's corners often fail these ways, and nvcc would only say so again, slowly.
  const bool is_final = !compiled.binary.empty() || contains(compiled.log, "ptxas error") ||
                        (contains(compiled.log, "static assertion failed") &&
                         contains(compiled.log, "\n1 error detected"));
  if (is_final || choice_ == "nvrtc" || toolkit_.nvcc.empty()) return compiled;
  return run_nvcc(toolkit_, text, options);
}

void Compiler::keep_ptx(const Build& build, const std::string& ptx) const {
  const fs::path folder = setting("KSWEEP_KEEP_PTX");
  if (folder.empty()) return;
  std::string name = fs::path(source_.path).stem();
  for (const auto* macros : {&build.macros, &build.late_macros}) {
    for (const auto& [macro, value] : *macros) name += '-' + join({macro, value}, "=");
  }
  std::ranges::replace_if(
      name, [](char c) { return !is_name_character(c) && !contains("-=.", {&c, 1}); }, '_');
  const std::string distinct = wide_hash(source_.hash + choice_ + build.key()).substr(0, 8);
  try {
    write_file(folder / join({name.substr(0, 180), build.architecture, distinct, "ptx"}, "."), ptx);
  } catch (const std::system_error&) {
    fail("cannot write to ", folder.string(), ", which KSWEEP_KEEP_PTX names");
  }
}

}  // namespace ksweep::source
