// One more verified run of a stored trial, for a tool to watch. It uses neither the gate nor CUPTI,
// which the tool needs for itself. It goes into a database of its own, since such times are not
// results.
#pragma once

#include <optional>
#include <string>
#include "core/status.hpp"
#include "support/temporary_folder.hpp"
#include "support/text.hpp"

namespace ksweep {

struct ReplayRequest {
  std::string trial_id;
  std::string database;
  TextList plugin_folders;
  TextList devices;  // empty for the trial's own
};

struct Replayed {
  Outcome outcome;
  std::string plugin_hash;
  std::string device_name;
};

class Replay {
 public:
  explicit Replay(ReplayRequest request) : request_(std::move(request)) {}

  TextList command() const;
  // Nothing if the command has stored no trial.
  std::optional<Replayed> result() const;
  // A place for a tool's own file, which goes when this does.
  std::string file(const std::string& name) const { return folder_.file(name); }

 private:
  ReplayRequest request_;
  TemporaryFolder folder_{"replay"};
};

}  // namespace ksweep
