#include "dissect/codec/keylog.h"

#include "dissect/base/table.h"
#include "dissect/base/text.h"

enum {
    SHARED_TRIALS_AN_ENTRY = 16,
    OWN_TRIALS = 16,
};

typedef struct {
    SecretKind kind;
    uint8_t client_random[TLS_RANDOM_BYTES];
} SecretKey;

typedef struct {
    SecretKey key;
    uint8_t size;
    uint8_t secret[TLS_LONGEST_SECRET];
} Secret;

struct Keylog {
    Table secrets;
    size_t last_found; /* logs are in order of time, so the next is likely to be near */
    uint64_t trials;
};

Keylog *keylog_new()
{
    Keylog *keylog = NEW(Keylog);
    keylog->secrets = TABLE_OF(Secret);
    return keylog;
}

void keylog_free(Keylog *keylog)
{
    table_clear(&keylog->secrets);
    free(keylog);
}

static SecretKey key_of(SecretKind kind, const uint8_t *client_random)
{
    SecretKey key = {.kind = kind};
    memcpy(key.client_random, client_random, TLS_RANDOM_BYTES);
    return key;
}

static Bytes next_word(Bytes *line)
{
    *line = text_trim(*line);
    size_t size = 0;
    while (size < line->size && line->data[size] > ' ')
        size++;
    Bytes word = bytes_head(*line, size);
    *line = bytes_skip(*line, size);
    return word;
}

bool keylog_add_line(Keylog *keylog, Bytes line)
{
    static const char *const labels[SECRET_KIND_COUNT] = {
        "CLIENT_RANDOM",
        "CLIENT_EARLY_TRAFFIC_SECRET",
        "CLIENT_HANDSHAKE_TRAFFIC_SECRET",
        "SERVER_HANDSHAKE_TRAFFIC_SECRET",
        "CLIENT_TRAFFIC_SECRET_0",
        "SERVER_TRAFFIC_SECRET_0",
    };
    line = text_skip_bom(line);
    Bytes label = next_word(&line);
    SecretKind kind = 0;
    while (kind < SECRET_KIND_COUNT && !text_equal_fold(label, labels[kind]))
        kind++;
    Buffer random = {}, secret = {};
    bool sound = kind < SECRET_KIND_COUNT && text_decode_hex(&random, next_word(&line)) &&
                 random.size == TLS_RANDOM_BYTES && text_decode_hex(&secret, next_word(&line)) &&
                 secret.size > 0 && secret.size <= TLS_LONGEST_SECRET;
    if (sound) {
        SecretKey key = key_of(kind, random.data);
        Secret *entry = table_obtain(&keylog->secrets, &key, nullptr);
        entry->size = (uint8_t)secret.size;
        memcpy(entry->secret, secret.data, secret.size);
    }
    buffer_free(&random);
    buffer_free(&secret);
    return sound;
}

size_t keylog_count(const Keylog *keylog)
{
    return keylog->secrets.count;
}

Bytes keylog_find(const Keylog *keylog, SecretKind kind,
                  const uint8_t client_random[TLS_RANDOM_BYTES])
{
    SecretKey key = key_of(kind, client_random);
    const Secret *entry = table_find(&keylog->secrets, &key);
    return entry ? bytes_of(entry->secret, entry->size) : NO_BYTES;
}

bool keylog_search(Keylog *keylog, SecretKind kind, size_t *tried, SecretTrial *fits, void *context,
                   uint8_t client_random[TLS_RANDOM_BYTES])
{
    size_t first = *tried, count = keylog->secrets.count - first;
    size_t start = GREATER(keylog->last_found, first) - first;
    uint64_t most = GREATER(keylog->trials + OWN_TRIALS,
                            (uint64_t)keylog->secrets.count * SHARED_TRIALS_AN_ENTRY);
    *tried = keylog->secrets.count;
    for (size_t i = 0; i < count && keylog->trials < most; i++) {
        size_t at = first + (start + i) % count;
        const Secret *entry = table_at(&keylog->secrets, at);
        if (entry->key.kind != kind)
            continue;
        keylog->trials++;
        if (fits(context, bytes_of(entry->secret, entry->size))) {
            memcpy(client_random, entry->key.client_random, TLS_RANDOM_BYTES);
            keylog->last_found = at;
            return true;
        }
    }
    return false;
}
