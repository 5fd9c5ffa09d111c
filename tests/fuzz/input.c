/* Whole inputs as a command opens them: HAR, pasted text, raw packets and compressed files. */
#include "analyzer/input/run.h"
#include "tests/fuzz/target.h"
#include "tests/support/game.h"

#include <openssl/evp.h>

static void run(Bytes input)
{
    Outcome outcome;
    Error error;
    run_bytes(&(InputOptions){}, input, checking_sink(input), &outcome, &error);
}

static const char *base64_of(Bytes bytes)
{
    uint8_t *text = buffer_room(arena_buffer(), bytes.size * 2 + 8);
    EVP_EncodeBlock(text, bytes.data, (int)bytes.size);
    return (const char *)text;
}

static void seed_har()
{
    Bytes request = LITERAL("\"request\":{\"url\":\"wss://game.test/player?token=a\"}");
    Bytes packets = make_text(
        "\"_webSocketMessages\":[{\"type\":\"receive\",\"time\":1.5,\"opcode\":2,\"data\":\"%s\"},"
        "{\"data\":\"hi\",\"opcode\":1,\"type\":\"send\"},{\"type\":\"error\"}]",
        base64_of(game_init()));
    Bytes har = make_text(
        "{\"log\":{\"entries\":[{%.*s,%.*s},{%.*s,%.*s},{\"startedDateTime\":"
        "\"2026-01-01T00:00:00.5+01:00\",%.*s,\"response\":{\"status\":200,\"content\":"
        "{\"encoding\":\"base64\",\"text\":\"%s\"}}}]}}",
        PRINT_BYTES(request), PRINT_BYTES(packets), PRINT_BYTES(packets), PRINT_BYTES(request),
        PRINT_BYTES(request), base64_of(LITERAL("{\"blockTypes\":[],\"blocks\":{\"0,0,0\":1}}")));
    add_seed(har);
    add_seed(make_deflated(har, 31));
}

static void seed_pasted()
{
    add_seed(game_init());
    add_seed(bytes_of_text(base64_of(game_init())));
    add_seed(LITERAL("06 00 00 01\n05004000 3000 0x04"));
    add_seed(LITERAL("\xff\xfe"
                     "0\0004\0"));
    add_seed(make_deflated(talk_pcap(talk_upgraded("/global", nullptr)), 31));
}

const Target target_har = {"har", run, seed_har};
const Target target_pasted = {"pasted", run, seed_pasted};
