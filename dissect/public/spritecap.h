/* libspritecap: validate a game's packets and maps in-process, with the rules of `spritecap
 * validate`.
 *
 * Build with `pkg-config --cflags --libs spritecap`. The library has no global state, so each
 * thread may have validators of its own. If memory runs out, it says so and calls exit(2).
 */
#ifndef SPRITECAP_H
#define SPRITECAP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    SPRITECAP_NOTE,
    SPRITECAP_WARNING,
    SPRITECAP_ERROR,
} spritecap_severity;

typedef enum {
    SPRITECAP_FROM_SERVER,
    SPRITECAP_FROM_CLIENT,
} spritecap_sender;

typedef enum {
    SPRITECAP_VALID,     /* no errors; there may be warnings */
    SPRITECAP_INVALID,   /* at least one error */
    SPRITECAP_UNCHECKED, /* past a limit, or no map at all */
} spritecap_verdict;

/* The strings last only for the call that is given them. */
typedef struct {
    const char *code; /* such as "sprite.bad-zlib" */
    spritecap_severity severity;
    uint64_t packet; /* counted from 1, both directions together */
    int64_t offset;  /* of the message in its packet, or -1 */
    const char *text;
} spritecap_finding;

typedef void spritecap_reporter(void *context, const spritecap_finding *finding);

/* Holds what one connection has defined: its layers, sprites and objects. */
typedef struct spritecap_validator spritecap_validator;

/* `protocol` is "sprite-v1", "sprite-v0", "bitscreen" or "hytopia". Returns NULL for a name that it
 * does not know. `report` may be NULL. */
spritecap_validator *spritecap_validator_new(const char *protocol, spritecap_reporter *report,
                                             void *context);

/* Takes the payload of one binary WebSocket message. */
spritecap_verdict spritecap_validate_packet(spritecap_validator *validator, spritecap_sender sender,
                                            const void *data, size_t size);

/* May still report sprite.pixels-missing, which is known only at the end. Takes NULL. */
void spritecap_validator_free(spritecap_validator *validator);

/* Takes a whole map file of any format. */
spritecap_verdict spritecap_validate_map(const void *data, size_t size, spritecap_reporter *report,
                                         void *context);

const char *spritecap_version(void);

#ifdef __cplusplus
}
#endif

#endif
