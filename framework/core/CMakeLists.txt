ksweep_add_layer(core
  SOURCES channel.cpp hash.cpp json.cpp messages.cpp numbers.cpp shape.cpp statistics.cpp text.cpp
          rendezvous.cpp subprocess.cpp value.cpp
  USES fmt::fmt
  LIBRARIES nlohmann_json::nlohmann_json xxHash::xxhash)
