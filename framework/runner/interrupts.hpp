// Stopping a campaign: on a signal, or because its results cannot be stored.
#pragma once

#include <string>

namespace ksweep {

// Thrown out of any wait for a worker once a stop has been asked for.
struct Stopped {};

// From here on SIGINT, SIGTERM, SIGUSR1 and SIGHUP end the process with 128 + their number...
void handle_signals();
// ...and from here on they first give finished trials a few seconds to be stored.
void stop_gently_on_signals();

// A batch system may signal only what a launcher started. So when a launcher has ended, the test is
// asked whether the whole job is ending, and if so that acts as SIGTERM does.
using JobEndingTest = bool (*)(const std::string& launcher);
void watch_job_with(JobEndingTest test);
void stop_if_job_is_ending(const std::string& launcher);

void request_stop();
bool stop_requested();
// Becomes readable when a stop is requested.
int stop_descriptor();
// 0 if there has been none.
int caught_signal();

}  // namespace ksweep
