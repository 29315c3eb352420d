cmake_minimum_required(VERSION 3.22)
project(@NAME@ LANGUAGES CXX)

find_package(ksweep REQUIRED)
ksweep_add_plugin(@NAME@ SOURCES @NAME@.cu)
