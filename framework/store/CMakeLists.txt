ksweep_add_layer(store
  SOURCES
    aggregates.cpp
    anonymity.cpp
    campaigns.cpp
    copies.cpp
    database.cpp
    dump_layout.cpp
    dump_reader.cpp
    dump_writer.cpp
    evidence.cpp
    file_system.cpp
    lookup.cpp
    merge.cpp
    output_file.cpp
    profiles.cpp
    recorder.cpp
    repeats.cpp
    results.cpp
    schema.cpp
    series_reader.cpp
    spellings.cpp sqlite.cpp
    tally.cpp
    user_query.cpp
    verdicts.cpp
  USES ksweep_core
  LIBRARIES SQLite::SQLite3)
