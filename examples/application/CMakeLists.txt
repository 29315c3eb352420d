# Builds the plugin that tunes the application. docs/best.md has the commands.
cmake_minimum_required(VERSION 3.22)
project(transpose LANGUAGES CXX)
find_package(ksweep REQUIRED)
ksweep_add_plugin(transpose SOURCES plugin.cpp)
