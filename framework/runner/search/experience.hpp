// What has been measured of a kernel for other questions, on other devices or in other campaigns.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "plan/point.hpp"
#include "store/campaigns.hpp"

namespace ksweep {

Address address_of(const StoredPlace& place);

// Any thread may use it.
class Experience {
 public:
  struct Example {
    Address address;
    double ms;  // infinite if it failed
  };
  // Times that can be set against each other.
  using Study = std::vector<Example>;

  // The oldest first.
  void add(const std::vector<EarlierTrial>& trials);
  // A trial of this campaign.
  void add(const Point& point, double ms);

  // Offers the kernel's studies, other than that of the point's own rivals in this campaign, until
  // `take` gives false: first those with the point's question, and otherwise the newest first.
  void offer(const Point& point, const std::function<bool(const Study&)>& take) const;

 private:
  struct Studies {
    std::vector<std::pair<std::string, Study>> all;
    std::map<std::string, std::size_t> place_of_name;
  };

  void add(const std::string& name, Example example);

  mutable std::mutex mutex_;
  std::map<std::string, Studies> of_kernel_;
};

}  // namespace ksweep
