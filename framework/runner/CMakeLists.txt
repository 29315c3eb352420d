ksweep_add_layer(runner
  SOURCES bench.cpp campaign.cpp diagnosis.cpp discovery.cpp group.cpp interrupts.cpp launcher.cpp
          profiler.cpp
          provenance.cpp record.cpp sampling.cpp schedule.cpp search.cpp
          worker_process.cpp
  USES ksweep_plan ksweep_store
  LIBRARIES Boost::headers Threads::Threads)
