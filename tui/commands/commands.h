/* What each row of the table of commands runs. */
#pragma once

#include "tui/cli/command.h"

Exit command_help(const Options *options);
Exit command_view(const Options *options);
Exit command_report(const Options *options);
Exit command_savings(const Options *options);
Exit command_packets(const Options *options);
Exit command_objects(const Options *options);
Exit command_messages(const Options *options);
Exit command_sprites(const Options *options);
Exit command_fields(const Options *options);
Exit command_maps(const Options *options);
Exit command_validate(const Options *options);
Exit command_diff(const Options *options);
Exit command_audit(const Options *options);
Exit command_repack(const Options *options);
Exit command_export(const Options *options);
Exit command_fuzz(const Options *options);
Exit command_serve(const Options *options);
