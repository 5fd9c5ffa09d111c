/* A client's side of the WebSocket upgrade. */
#pragma once

#include "analyzer/input/input_options.h"
#include "analyzer/os/client_socket.h"
#include "dissect/base/secrets.h"

typedef struct {
    ClientSocket *client;
    Secrets secrets; /* that were sent */
    /* The two heads as they are to be recorded: without cookies, credentials or other secrets. */
    Buffer request, response;
    Nanos request_time;
    Buffer received;   /* after the response's head */
    bool has_answered; /* if only with a refusal */
} Upgraded;

/* Connects to the URL that is the options' one name. It must be freed even after a failure. */
bool upgrade_url(const InputOptions *options, Upgraded *upgraded, Error *error);
void upgraded_free(Upgraded *upgraded);

/* Whether a --header may be sent. The error does not show its value. */
bool upgrade_check_header(const char *line, Error *error);

/* Adds a frame as a client sends it, under a fresh mask. */
void add_client_frame(Buffer *out, uint8_t opcode, Bytes payload);
