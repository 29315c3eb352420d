ksweep_add_layer(inspect
  SOURCES diagnosis.cpp profiler.cpp replay.cpp sanitizer.cpp sanitizer_log.cpp
  USES ksweep_runner
  LIBRARIES Boost::headers)
