// A trial by its indices, which is all that planning and searching need of it.
#pragma once

#include "plan/sweep_space.hpp"

namespace ksweep {

// Keys are quick sums of hashes. They tell the same apart as identity.hpp does, and are not stored.
using Key = std::uint64_t;

struct Point {
  Point() = default;
  Point(const SweepSpace& space, Coordinates at, const DeviceInfo& device);

  const SweepSpace* space = nullptr;
  Coordinates at;
  const DeviceInfo* device = nullptr;
  Key key = 0;  // equal for points of one slot, as where sweeps overlap

  Shape block() const { return space->block(at); }
  Shape grid() const { return space->grid(at); }
  unsigned threads() const { return space->threads(at); }
  unsigned ranks() const { return space->ranks(at); }
  bool can_launch() const { return launch_limit(block(), grid()).empty(); }

  // As a trial stores them, and as to_text writes them.
  std::string params_json() const;
  std::string params_text() const;
};

// These are the same on every machine.
Key problem_key(const SweepSpace& space, const Coordinates& at);
Key question_key(const SweepSpace& space, const Coordinates& at);
Key portable_key(const SweepSpace& space, const Coordinates& at);

// Equal for points that answer one question on one device.
Key rivalry_key(const Point& point);
// Equal for points for which a plugin builds the same problem.
Key build_key(const Point& point);

Key mixed(Key key, std::uint64_t more);

// What a stored row says of its place in the matrix.
struct Address {
  std::string kernel;
  std::string variant;
  Values params;
  std::string device;
  Shape block;
  Shape grid;
  unsigned threads = 0;
  unsigned ranks = 1;
};

Address address_of(const Point& point);

// Finds points by their values, whatever `where` says of them.
class PointFinder {
 public:
  explicit PointFinder(const SweepSpace& space);

  const SweepSpace& space() const { return *space_; }
  // Several only if the threads fit none, since a row holds those that OpenMP granted.
  std::vector<Point> find(const Address& address) const;

 private:
  const SweepSpace* space_;
  // Of each dimension: its indices by the hash of their values, sorted.
  std::vector<std::vector<std::pair<Key, std::uint32_t>>> indices_;
};

}  // namespace ksweep
