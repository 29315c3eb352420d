// Ending all that a process has started, whatever group or session it has moved to.
#pragma once

#include <sys/types.h>

namespace ksweep {

// Whether orphans among this process's descendants become its children. Returns the old setting.
bool adopt_orphans(bool adopts);

// Kills the children of a process that adopts orphans, and so in turn all its descendants. Waits a
// few seconds at most for them to end.
void kill_descendants(pid_t parent);

}  // namespace ksweep
