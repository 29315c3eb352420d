// A Python file as a plugin. The interpreter is then the worker's process: it loads the worker as a
// library, and serves the plugin's calls. tools/python/ksweep/worker/abi.py has the other side.
#pragma once

#include <ksweep/abi.h>

namespace ksweep {

struct Script {
  const ksweep_plugin* plugin;  // null if the file could not be loaded
  const char* fault;            // why not
  const char* experiment;       // the TOML that it declares
  const char* definition;       // a hash of the code that makes its inputs and answers

  // Around every run and outside its time: they bind its arguments, and move what it has returned
  // into the outputs.
  using Hook = ksweep_status (*)(const ksweep_variant*, void* problem, const ksweep_context*);
  Hook before_run;
  Hook after_run;
};

using ScriptLoader = const Script* (*)(const char* path);

// Null unless the worker runs in Python.
inline ScriptLoader script_loader = nullptr;

}  // namespace ksweep
