ksweep_add_layer(report
  SOURCES ranking.cpp ranking_text.cpp table.cpp
  USES ksweep_store)
