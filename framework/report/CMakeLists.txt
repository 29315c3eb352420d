ksweep_add_layer(report
  SOURCES
    basis.cpp
    change.cpp
    comparison.cpp
    comparison_text.cpp
    cpp_text.cpp
    details.cpp
    export.cpp
    gate.cpp
    matching.cpp
    noise.cpp
    ranking.cpp
    ranking_text.cpp
    series.cpp
    series_text.cpp
    table.cpp
    total.cpp
    winners.cpp
    winners_header.cpp
    winners_text.cpp
  USES ksweep_store
  LIBRARIES Boost::headers)
add_subdirectory(html)
