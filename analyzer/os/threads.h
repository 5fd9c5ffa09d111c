/* Starting threads, and how many there is room for. */
#pragma once

#include <pthread.h>
#include <stddef.h>

/* The thread takes no signals: they are for the main thread, whose waits they must interrupt. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

/* Puts a thread on another core than the caller's, from where it is free to move. */
void thread_move_away(pthread_t thread);

/* At least 1. */
size_t core_count();
