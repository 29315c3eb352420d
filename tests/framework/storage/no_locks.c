/* Preloaded, it makes every file lock fail with the errno in LOCK_ERROR. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdlib.h>

static int refuse(void) {
  const char* number = getenv("LOCK_ERROR");
  errno = number != NULL ? (int)strtol(number, NULL, 10) : ENOSYS;
  return -1;
}

int flock(int file, int operation) {
  (void)file;
  (void)operation;
  return refuse();
}

int fcntl(int file, int command, ...) {
  if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) return refuse();
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  int (*real)(int, int, ...) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "fcntl");
  return real(file, command, argument);
}

int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));
