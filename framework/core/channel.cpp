#include "core/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace ksweep {

using Length = std::uint64_t;

Channel::~Channel() { close(socket_); }

bool Channel::send(const std::string& message) const {
  const Length length = message.size();
  const std::string frame =
      std::string(reinterpret_cast<const char*>(&length), sizeof length) + message;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) rest.remove_prefix(sent);
  }
  return true;
}

bool Channel::read_some() {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(socket_, chunk.data(), chunk.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  received_.append(chunk.data(), count);
  return true;
}

std::optional<std::string> Channel::take() {
  Length length = 0;
  if (received_.size() < sizeof length) return std::nullopt;
  std::memcpy(&length, received_.data(), sizeof length);
  if (received_.size() - sizeof length < length) return std::nullopt;
  std::string message = received_.substr(sizeof length, length);
  received_.erase(0, sizeof length + length);
  return message;
}

}  // namespace ksweep
