// How code that prints nothing passes on a remark for the user.
#pragma once

#include <functional>
#include <string>

namespace ksweep {

using Notify = std::function<void(const std::string&)>;

}  // namespace ksweep
