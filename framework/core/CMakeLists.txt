ksweep_add_layer(core
  SOURCES channel.cpp json.cpp messages.cpp numbers.cpp shape.cpp statistics.cpp
          rendezvous.cpp sampling.cpp timer_choice.cpp value.cpp
  USES ksweep_support
  LIBRARIES nlohmann_json::nlohmann_json)
