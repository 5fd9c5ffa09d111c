/* Help, the man page and shell completion, all made from the tables of commands and options. */
#pragma once

#include "dissect/base/buffer.h"
#include "tui/cli/command.h"

/* For one command, or for the program if null. */
void help_add(Buffer *out, const Command *command);

void help_add_man_page(Buffer *out);
void help_add_bash_completion(Buffer *out);
void help_add_zsh_completion(Buffer *out);

#define HELP_ABOUT "inspect and validate game traffic"
#define HELP_INPUT                                                                            \
    "INPUT is a pcap, pcapng, HAR, map or packet file, several read as one capture, - for "   \
    "standard input, "                                                                        \
    "-i INTERFACE, or a ws:// or wss:// URL. Connecting to a player's path joins the match. " \
    "Without a command it is view on a terminal, and report in a pipe."
#define HELP_EXIT                                                                           \
    "The exit code is 0 if all is well; 1 for an error, a broken budget or a decoder that " \
    "disagrees; "                                                                           \
    "2 for wrong usage, an unreadable input or a failed write; "                            \
    "and 3 if nothing was wrong but game traffic that the answer depends on is missing."
