// A meeting place for a process that cannot inherit a socket. It has no file and no network port,
// and admits only processes of the same user.
#pragma once

#include <string>

namespace ksweep {

class Rendezvous {
 public:
  // Throws UsageError.
  Rendezvous();
  ~Rendezvous();
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;

  const std::string& name() const { return name_; }
  // Both return a connected socket, or -1.
  int accept_within(int ms) const;
  static int join(const std::string& name);

 private:
  std::string name_;
  int socket_;
};

}  // namespace ksweep
