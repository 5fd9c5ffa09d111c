#include "analyzer/words/file_names.h"

#include <inttypes.h>

enum {
    LABEL_LETTERS = 40,
};

static bool is_letter_or_digit(uint8_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

Phrase sprite_file_name(const Connection *connection, const Packet *packet, const Message *message)
{
    Bytes label = bytes_head(message->sprite.label, LABEL_LETTERS);
    char words[2 * LABEL_LETTERS + 1] = "";
    for (size_t i = 0, size = 0; i < label.size; i++) {
        if (!is_letter_or_digit(label.data[i]))
            continue;
        if (i == 0 || !is_letter_or_digit(label.data[i - 1]))
            words[size++] = '-';
        words[size++] = (char)label.data[i];
    }
    return phrase("%05u%s.c%" PRIu32 "p%" PRIu64 "o%" PRIu32 ".png", message->sprite.id, words,
                  connection->id, packet->number, message->offset);
}

Phrase packet_file_name(const Connection *connection, const Packet *packet)
{
    return phrase("c%" PRIu32 "-p%06" PRIu64 "-%s.%s", connection->id, packet->number,
                  direction_name(packet->from), packet->text ? "txt" : "bin");
}
