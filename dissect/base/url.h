/* The parts of a URL or of an HTTP request's target (RFC 3986). */
#pragma once

#include "dissect/base/buffer.h"

/* A part that is absent has no bytes. The fragment is dropped. */
typedef struct {
    Bytes scheme;
    Bytes credentials; /* "user:password" */
    Bytes authority;   /* the host and port, as written */
    Bytes host;        /* without the brackets of IPv6 */
    Bytes port;        /* the scheme's own, if none is written */
    Bytes target;      /* the path and the query */
    bool secure;
} Url;

Url url_parse(Bytes text);

/* Visits each parameter of the query, and of the path as in "/a;id=1". A bare word has no name. */
typedef void ParameterVisitor(void *context, Bytes name, Bytes value);
void url_visit_parameters(Bytes target, ParameterVisitor *visit, void *context);

/* Whether a parameter's value may be shown. Only `name` and `slot` may. */
bool url_parameter_is_public(Bytes name);

/* Adds a target. Unless `show_secrets`, the values of other parameters become "***". */
void url_add_target(Buffer *out, Bytes target, bool show_secrets);

/* Adds the path of a target, without any parameters. */
void url_add_bare_path(Buffer *out, Bytes target);

/* Adds text with its %XX undone. */
void url_add_decoded(Buffer *out, Bytes text);

/* Adds a target as it may stand in a request line. A browser also encodes what is not ASCII. */
void url_add_encoded(Buffer *out, Bytes target, bool ascii_only);
