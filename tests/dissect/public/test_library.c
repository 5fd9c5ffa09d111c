#include "dissect/public/spritecap.h"
#include "tests/support/suite.h"

static void note_finding(void *context, const spritecap_finding *finding)
{
    Phrase *seen = context;
    *seen = phrase("%s%s@%d.%d ", seen->text, finding->code, (int)finding->packet,
                   (int)finding->offset);
}

static spritecap_verdict from_server(spritecap_validator *validator, Bytes packet)
{
    return spritecap_validate_packet(validator, SPRITECAP_FROM_SERVER, packet.data, packet.size);
}

TEST(a_validator_remembers_what_was_defined)
{
    Phrase seen = {""};
    Bytes object = LITERAL("\2\1\0\0\0\0\0\0\0\3\7\0");
    spritecap_validator *validator = spritecap_validator_new("sprite-v1", note_finding, &seen);
    assert_int_equal(from_server(validator, object), SPRITECAP_INVALID);
    assert_int_equal(from_server(validator, LITERAL("\6\3\0\0")), SPRITECAP_VALID);
    assert_int_equal(from_server(validator, object), SPRITECAP_VALID);
    assert_int_equal(spritecap_validate_packet(validator, SPRITECAP_FROM_SERVER, nullptr, 0),
                     SPRITECAP_VALID);
    assert_int_equal(spritecap_validate_packet(validator, SPRITECAP_FROM_CLIENT, "\x85\x83\1\2", 4),
                     SPRITECAP_INVALID);
    spritecap_validator_free(validator);
    assert_string_equal(seen.text, "sprite.unknown-layer@1.0 sprite.bad-boolean@5.1 ");
}

TEST(names_that_are_no_protocol_are_refused)
{
    assert_null(spritecap_validator_new("doom", nullptr, nullptr));
    assert_string_equal(spritecap_version(), SPRITECAP_VERSION);
}

TEST(a_map_is_valid_invalid_or_no_map)
{
    Phrase seen = {""};
    Bytes map = LITERAL("MCB1\1\0\0\0"
                        "\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0"
                        "\1\0\0\0\2\0\0\0\3\0\0\0\7\0");
    assert_int_equal(spritecap_validate_map(map.data, map.size, nullptr, nullptr), SPRITECAP_VALID);
    assert_int_equal(spritecap_validate_map(map.data, map.size - 1, note_finding, &seen),
                     SPRITECAP_INVALID);
    assert_string_equal(seen.text, "map.truncated@1.0 ");
    assert_int_equal(spritecap_validate_map("<html>", 6, nullptr, nullptr), SPRITECAP_UNCHECKED);
}

SUITE(CASE(a_validator_remembers_what_was_defined), CASE(names_that_are_no_protocol_are_refused),
      CASE(a_map_is_valid_invalid_or_no_map))
