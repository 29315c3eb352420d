#include "core/rendezvous.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/errors.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

// A new socket, bound or connected to the name in Linux's abstract namespace; -1 if that fails.
int attach(const std::string& name, int (*call)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (made < 0 || call(made, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return made;
  }
  close(made);
  return -1;
}

int if_of_same_user(int connected) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (connected < 0 || (getsockopt(connected, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                        peer.uid == geteuid())) {
    return connected;
  }
  close(connected);
  return -1;
}

}  // namespace

Rendezvous::Rendezvous() : name_("ksweep-" + random_id()), socket_(attach(name_, bind)) {
  if (socket_ < 0 || listen(socket_, 4) != 0) {
    throw UsageError(std::string("cannot open a socket for the ranks: ") + std::strerror(errno));
  }
}

Rendezvous::~Rendezvous() { close(socket_); }

int Rendezvous::accept_within(int ms) const {
  pollfd knock{socket_, POLLIN, 0};
  if (poll(&knock, 1, ms) <= 0) return -1;
  return if_of_same_user(accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC));
}

int Rendezvous::join(const std::string& name) { return if_of_same_user(attach(name, connect)); }

}  // namespace ksweep
