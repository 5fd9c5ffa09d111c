/* Reads a file block by block. Copying from the page cache is a seventh of all the work on a large
 * capture, so there a thread reads ahead. */
#pragma once

#include "dissect/base/bytes.h"

typedef struct BlockReader BlockReader;

BlockReader *block_reader_new(int fd);
void block_reader_free(BlockReader *reader);

/* The block lasts until the next call, and is empty at the end. False sets errno. */
bool block_reader_next(BlockReader *reader, Bytes *block);
