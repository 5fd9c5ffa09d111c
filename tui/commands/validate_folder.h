/* `validate FOLDER`: one verdict for each file. */
#pragma once

#include "tui/cli/command.h"

Exit validate_folder(const Options *options, const char *folder);
