#include "worker/plugin_file.hpp"

#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <cerrno>
#include <cstring>
#include <list>
#include <map>

#include "core/catalog.hpp"
#include "core/step_failed.hpp"
#include "support/hash.hpp"
#include "worker/abi_reading.hpp"

namespace ksweep {
namespace {

constexpr const char* entry_name = "ksweep_plugin_entry";

[[noreturn]] void refuse(const std::string& reason) { throw StepFailed(Status::error, reason); }

// Boost wraps the loader's words, and adds a "Bad file descriptor" that is not true.
std::string loader_words(std::string message, const std::string& path) {
  const std::string opening = "(dlerror system message: ";
  const std::size_t start = message.find(opening);
  const std::size_t end = message.rfind(')');
  if (start != std::string::npos && end > start) {
    message = message.substr(start + opening.size(), end - start - opening.size());
  }
  return message.starts_with(path + ": ") ? message.substr(path.size() + 2) : message;
}

[[noreturn]] void refuse_unloadable(const std::string& words) {
  const auto mentions = [&](const char* text) { return words.find(text) != std::string::npos; };
  if (mentions("cannot open shared object") || mentions("not found")) {
    refuse(
        fmt::format("it lacks a library ({}); install that, or add its folder to "
                    "LD_LIBRARY_PATH",
                    words));
  }
  if (mentions("undefined symbol")) {
    refuse(fmt::format("it lacks a library ({}); link the plugin with the one that has it", words));
  }
  refuse(fmt::format("it is not a plugin, nor any shared library for this machine ({})", words));
}

const ksweep_plugin* call_entry(const std::string& path) {
  namespace mode = boost::dll::load_mode;
  // Never destroyed, not even if a plugin calls exit().
  static auto* const libraries = new std::list<boost::dll::shared_library>;
  boost::dll::shared_library* library = &libraries->emplace_back();
  try {
    library->load(path, mode::rtld_now | mode::rtld_local);
  } catch (const std::exception& error) {
    refuse_unloadable(loader_words(error.what(), path));
  }
  if (!library->has(entry_name)) {
    refuse(fmt::format("it is not a plugin: it exports no {} (KSWEEP_PLUGIN defines that)",
                       entry_name));
  }
  return library->get<const ksweep_plugin*()>(entry_name)();
}

PluginFile load(const std::string& path) {
  const std::optional<std::string> hash = hash_file(path);
  if (!hash) refuse(fmt::format("it cannot be read: {}", std::strerror(errno)));
  if (is_script(path)) {
    if (script_loader == nullptr) refuse("this worker runs no Python");
    const Script* script = script_loader(path.c_str());
    if (script->plugin == nullptr) refuse(script->fault);
    return {path, *hash, widened(script->plugin), script};
  }
  const ksweep_plugin* descriptor = call_entry(path);
  if (descriptor == nullptr) refuse("it failed while describing itself");
  if (descriptor->abi_major != KSWEEP_ABI_MAJOR) {
    refuse(
        fmt::format("it has ABI version {}, and this ksweep has {}; build it again with this "
                    "ksweep's headers",
                    descriptor->abi_major, KSWEEP_ABI_MAJOR));
  }
  return {path, *hash, widened(descriptor)};
}

}  // namespace

const PluginFile& load_plugin(const std::string& path) {
  static std::map<std::string, PluginFile> loaded;
  const auto found = loaded.find(path);
  return found != loaded.end() ? found->second : loaded.emplace(path, load(path)).first->second;
}

}  // namespace ksweep
