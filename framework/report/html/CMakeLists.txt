target_sources(ksweep_report PRIVATE
  canvas.cpp
  chart_history.cpp
  chart_rankings.cpp
  chart_scaling.cpp
  chart_speedup.cpp
  chart_timings.cpp
  markup.cpp
  page.cpp
  plot_heat_map.cpp
  plot_lines.cpp
  plot_rows.cpp
  scale.cpp
  study.cpp
  tables.cpp)
