ksweep_add_layer(runner
  SOURCES agreement.cpp discovery.cpp group.cpp interrupts.cpp launcher.cpp machine_lock.cpp record.cpp schedule.cpp
          precompile.cpp supervisor.cpp worker_client.cpp worker_process.cpp
          search/adaptive.cpp search/exhaustive.cpp search/experience.cpp search/features.cpp
          search/forest.cpp search/random.cpp search/search.cpp
  USES ksweep_plan ksweep_store
  LIBRARIES Threads::Threads)
set_source_files_properties(search/forest.cpp PROPERTIES COMPILE_OPTIONS -O2)
