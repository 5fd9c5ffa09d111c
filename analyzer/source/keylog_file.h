/* A key log on disk, which may not exist yet and may grow. */
#pragma once

#include "analyzer/error.h"
#include "dissect/base/buffer.h"
#include "dissect/net/keylog.h"

typedef struct {
    const char *path; /* NULL for none */
    int fd;
    Keylog *keylog;
    Buffer carry;
} KeylogFile;

/* Takes $SSLKEYLOGFILE when `path` is NULL. Only a file that was asked for, and is not to be
 * written during a `live` run, has to be there. */
bool keylog_file_open(KeylogFile *file, const char *path, bool live, Keylog *keylog, Error *error);

/* Reads what has been added. */
void keylog_file_refresh(KeylogFile *file);
void keylog_file_close(KeylogFile *file);
