// Loads compiled host code.
#pragma once

#include <memory>
#include <string>

#include "adapter.hpp"
#include "toolkit.hpp"

namespace ksweep::source {

// A shared library, loaded. Each has its own static variables, even for the same bytes.
class HostLibrary {
 public:
  HostLibrary(const std::string& bytes, const Toolkit& toolkit);
  ~HostLibrary();
  HostLibrary(const HostLibrary&) = delete;
  HostLibrary& operator=(const HostLibrary&) = delete;

  const ksweep_adapter::EntryPoints& entry_points() const { return *entry_points_; }

 private:
  void* handle_ = nullptr;
  const ksweep_adapter::EntryPoints* entry_points_ = nullptr;
};

// Copies of one build. A preparation that is timed must find no static variable filled, nor pay for
// the loading, so a spare copy is loaded beforehand.
class HostCopies : public std::enable_shared_from_this<HostCopies> {
 public:
  HostCopies(std::string bytes, Toolkit toolkit)
      : bytes_(std::move(bytes)), toolkit_(std::move(toolkit)) {}

  // A copy that has never run. Throws Failure.
  std::shared_ptr<HostLibrary> take(bool is_timed);

 private:
  void load_spare() noexcept;

  std::string bytes_;
  Toolkit toolkit_;
  std::unique_ptr<HostLibrary> spare_;
};

}  // namespace ksweep::source
