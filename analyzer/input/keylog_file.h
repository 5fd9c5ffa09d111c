/* A key log on disk, which may not exist yet and may grow. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"
#include "dissect/codec/keylog.h"

typedef struct {
    const char *path;
    int fd;
    Keylog *keylog;
    Buffer carry;
    bool has_secrets;
} KeylogFile;

/* It must be closed even after a failure. */
bool keylog_file_open(KeylogFile *file, const char *path, bool must_have_secrets, Keylog *keylog,
                      Error *error);

/* Reads what has been added. */
void keylog_file_refresh(KeylogFile *file);
void keylog_file_close(KeylogFile *file);
