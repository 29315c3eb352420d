ksweep_add_layer(report
  SOURCES
    noise.cpp
    ranking.cpp
    ranking_text.cpp
    series.cpp
    table.cpp
  USES ksweep_store)
