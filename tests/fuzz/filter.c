/* The filter language, parsed for each kind of row and matched against a message. */
#include "analyzer/rows/filter.h"
#include "analyzer/words/glob.h"
#include "dissect/protocols/sprite/protocol.h"
#include "dissect/protocols/sprite/types.h"
#include "dissect/records/protocol.h"
#include "tests/fuzz/target.h"

static void run(Bytes input)
{
    const RowType *const types[] = {message_rows(), sprite_rows(), &finding_rows, &map_rows};
    Message message = {.type = sprite_type(SPRITE_DEFINE_ENCODED_SPRITE),
                       .size = 20,
                       .sprite = {7, 4, 4, ENCODING_PIXEL_FREE, NO_BYTES, LITERAL("cog 12 é")}};
    Buffer scratch = {};
    Row row = {.connection = &(Connection){.id = 1, .protocol = &protocol_sprite_v1},
               .packet = &(Packet){.bytes = NO_BYTES},
               .message = &message,
               .scratch = &scratch};
    char *text = memory_copy(input);
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Error error = {""};
        Filter *filter = filter_parse(text, types[i], &error);
        require(filter || error.text[0]);
        if (filter && types[i] == message_rows())
            (void)filter_matches(filter, &row);
        filter_free(filter);
    }
    Bytes pattern = bytes_split(&input, '\n');
    (void)glob_matches(pattern, input);
    buffer_free(&scratch);
    free(text);
}

static void seed()
{
    add_seed(LITERAL("encoding == indexed && wire_bytes > 10kB"));
    add_seed(LITERAL("!(label ~ \"cog *\" || id != 0x10) && time <= 1.5 and ratio >= 2"));
    add_seed(LITERAL("severity == error or code ~ 'sprite.?ad\\*'"));
    add_seed(LITERAL("*o? \\1*\ncog 12"));
}

const Target target_filter = {"filter", run, seed};
