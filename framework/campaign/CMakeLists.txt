ksweep_add_layer(campaign
  SOURCES answers.cpp campaign.cpp choice.cpp provenance.cpp
  USES ksweep_runner
  LIBRARIES Threads::Threads)
