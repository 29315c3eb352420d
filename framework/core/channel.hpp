// Whole messages over a stream socket.
#pragma once

#include <optional>
#include <string>

namespace ksweep {

class Channel {
 public:
  // Takes ownership of the socket.
  explicit Channel(int socket) : socket_(socket) {}
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int socket() const { return socket_; }

  // False if the other end is gone.
  bool send(const std::string& message) const;
  // Waits for some bytes and keeps them. False if the other end is gone.
  bool read_some();
  // The next message, if all of it has been read.
  std::optional<std::string> take();

 private:
  int socket_;
  std::string received_;
};

}  // namespace ksweep
