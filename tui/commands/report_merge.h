/* `report --merge`: JSON reports added up by path. */
#pragma once

#include "tui/cli/command.h"

Exit merge_reports(const Options *options);
