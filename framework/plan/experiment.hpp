// An experiment as it was written, before it is checked against plugins and devices.
#pragma once

#include <string>
#include <vector>

#include "core/catalog.hpp"
#include "core/errors.hpp"
#include "plan/input_error.hpp"
#include "plan/settings.hpp"

namespace ksweep {

constexpr std::size_t most_trials = 1'000'000;

struct Written {
  Value value;
  int line = on_command_line;
  bool is_literal = false;  // it keeps its type, whatever it spells

  std::string text() const { return to_text(value); }
};

// Of the axes that are not parameters, one with no values was left out.
struct Axis {
  std::string name;
  std::vector<Written> values;
  int line = on_command_line;
};

inline TextList texts_of(const Axis& axis) {
  TextList texts;
  for (const Written& item : axis.values) texts.push_back(item.text());
  return texts;
}

// The names under which a sweep's trials are stored and ranked, if not their own.
struct Alias {
  std::string kernel;
  std::string variant;
  int line = on_command_line;
};

struct Sweep {
  int line = on_command_line;
  Written kernel;
  Axis variants{"variants"};
  Axis devices{"devices"};
  Axis block{"block"};
  Axis grid{"grid"};
  Axis threads{"threads"};
  Axis ranks{"ranks"};
  std::vector<Axis> params;
  std::vector<Axis> zips;  // each lists the names of axes that move together
  Axis tune{"tune"};       // undeclared parameters whose values compete
  NameUses uses;           // of the undeclared parameters, where the kernel has said
  Written where{std::string()};
  std::vector<Expectation> expected;
  int expect_line = on_command_line;
  Alias alias;
  bool is_narrowed = false;  // by the command line, so that being empty is no fault
  bool is_stored = false;    // it repeats a stored trial, whose parameters need not all be used

  // A parameter, or block, grid, threads or ranks; null if the sweep does not give it.
  Axis* axis(const std::string& name) {
    for (Axis& param : params) {
      if (param.name == name) return &param;
    }
    for (Axis* launch : {&block, &grid, &threads, &ranks}) {
      if (launch->name == name && !launch->values.empty()) return launch;
    }
    return nullptr;
  }
};

struct Experiment {
  std::string name;
  std::string path;       // as the user gave it; empty without a file
  std::string directory;  // absolute
  std::string text;
  MeasureSettings measure;
  SearchSettings search;
  std::vector<Sweep> sweeps;
  std::string frozen;  // a copy that is read in place of the file of its name in `directory`

  UsageError located(const InputError& error) const {
    const std::string place = error.line == on_command_line || path.empty() ? ""
                              : error.line == whole_file || is_script(path)
                                  ? path + ": "
                                  : path + ":" + std::to_string(error.line) + ": ";
    UsageError located(place + error.what());
    located.example = error.example;
    return located;
  }
};

}  // namespace ksweep
