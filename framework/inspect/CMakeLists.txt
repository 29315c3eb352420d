ksweep_add_layer(inspect
  SOURCES diagnosis.cpp profiler.cpp replay.cpp
  USES ksweep_runner
  LIBRARIES Boost::headers)
