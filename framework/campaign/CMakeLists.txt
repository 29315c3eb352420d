ksweep_add_layer(campaign
  SOURCES campaign.cpp provenance.cpp
  USES ksweep_runner
  LIBRARIES Threads::Threads)
