#include "dissect/transport/tls.h"

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/transport/tls_handshake.h"

enum {
    RECORD_CHANGE_CIPHER = 20,
    RECORD_HANDSHAKE = 22,
    RECORD_DATA = 23,
    LONGEST_RECORD = 16384 + 2048,
    SHORTEST_SEALED_RECORD = TLS_HEADER_BYTES + TLS_TAG_BYTES + 1,

    HANDSHAKE_HEADER_BYTES = 4,

    /* In TLS 1.3: an alert, and the client's Finished under SHA-256 and SHA-384. */
    SEALED_ALERT_BYTES = SHORTEST_SEALED_RECORD + 2,
    SEALED_FINISHED_BYTES = SHORTEST_SEALED_RECORD + HANDSHAKE_HEADER_BYTES + 32,
    SEALED_LONG_FINISHED_BYTES = SEALED_FINISHED_BYTES + 16,

    MOST_LOST_RECORDS = 1024, /* sequence numbers tried after a gap */
    MOST_FAILURES = 8,        /* records in a row that do not decrypt */
};

typedef struct {
    Tls *tls;
    Direction from;
    Buffer carry;
    TlsCipher *cipher;
    Epoch epoch;
    uint64_t sequence;
    uint64_t lost_records; /* at most, since the last one that decrypted */
    unsigned failures;
    uint64_t unopened_bytes; /* before its traffic keys, and so of the handshake if those follow */
    bool sealed, out_of_step;
    bool renegotiating; /* from a further hello of TLS 1.2 until its keys take over */
    bool in_hello;
} TlsHalf;

/* A record, or with no bytes a gap, that came before its secrets. */
typedef struct {
    Direction from;
    Stamp stamp;
    Buffer record;
    uint64_t gap;
} WaitingRecord;

struct Tls {
    Inlet *inlet;
    TlsSink sink;
    TlsHalf halves[2];
    TlsHandshake handshake;
    Stamp now;
    Buffer plain;
    Buffer first_sealed; /* the server's, by which secrets are told where the random is hidden */
    ARRAY(WaitingRecord) waiting;
    size_t waiting_bytes;
    Buffer
        early_data; /* held until the server takes it; if it refuses, the client sends it again */
    bool early_data_accepted, given_up;
    bool may_have_data, client_finished;
    uint64_t uncredited;
};

static size_t record_size(Bytes bytes)
{
    bool plausible = bytes.size >= TLS_HEADER_BYTES && bytes.data[0] >= RECORD_CHANGE_CIPHER &&
                     bytes.data[0] <= RECORD_DATA && bytes.data[1] == 3 && bytes.data[2] <= 3 &&
                     load_u16be(bytes.data + 3) <= LONGEST_RECORD;
    return plausible ? TLS_HEADER_BYTES + (size_t)load_u16be(bytes.data + 3) : 0;
}

TlsStart tls_probe(Bytes bytes)
{
    size_t size = record_size(bytes);
    if (size <= TLS_HEADER_BYTES || bytes.size < 7)
        return TLS_NOT;
    if (bytes.data[0] == RECORD_HANDSHAKE && bytes.data[6] == 0 &&
        (bytes.data[5] == tls_hello_type(FROM_CLIENT) ||
         bytes.data[5] == tls_hello_type(FROM_SERVER)))
        return bytes.data[5] == tls_hello_type(FROM_CLIENT) ? TLS_CLIENT_HELLO : TLS_SERVER_HELLO;
    bool ends_well = size == bytes.size || record_size(bytes_skip(bytes, size));
    return bytes.data[0] == RECORD_DATA && bytes.data[2] == 3 && ends_well ? TLS_MID_STREAM
                                                                           : TLS_NOT;
}

Tls *tls_new(Inlet *inlet, TlsSink sink)
{
    Tls *tls = dissector_connection_state(inlet->dissector, sizeof(Tls));
    tls->inlet = inlet;
    tls->sink = sink;
    tls->handshake.inlet = inlet;
    tls->halves[FROM_SERVER] = (TlsHalf){.tls = tls, .from = FROM_SERVER};
    tls->halves[FROM_CLIENT] = (TlsHalf){.tls = tls, .from = FROM_CLIENT};
    inlet_connection(inlet)->transport = TRANSPORT_TLS;
    return tls;
}

static void credit(Tls *tls, uint64_t bytes)
{
    inlet_credit(tls->inlet, bytes);
    tls->uncredited -= bytes;
}

static void give_up(Tls *tls, Stamp stamp)
{
    if (!tls->given_up)
        tls_handshake_report(&tls->handshake, "TLS", stamp);
    tls->given_up = true;
    tls->sink.gap(tls->sink.context, FROM_SERVER, stamp);
    tls->sink.gap(tls->sink.context, FROM_CLIENT, stamp);
}

static TlsCipher *cipher_for(const TlsHalf *half, Epoch epoch)
{
    const TlsHandshake *handshake = &half->tls->handshake;
    const TlsSuite *suite = tls_handshake_suite(handshake);
    Bytes secret = tls_handshake_secret(handshake, half->from, epoch);
    if (!suite || secret.size == 0)
        return nullptr;
    if (tls_handshake_is_13(handshake))
        return tls13_cipher(suite, secret, LABELS_OF_TLS);
    return tls12_cipher(suite, secret, handshake->hellos[FROM_CLIENT].random,
                        handshake->hellos[FROM_SERVER].random, half->from);
}

static bool open_from(TlsHalf *half, TlsCipher *cipher, uint64_t first, Bytes record)
{
    for (uint64_t sequence = first; cipher && sequence <= first + half->lost_records; sequence++) {
        if (tls_cipher_open(cipher, sequence, record, &half->tls->plain)) {
            half->sequence = sequence + 1;
            return true;
        }
    }
    return false;
}

/* Takes over `cipher` if it opens the record, and frees it if not. */
static bool try_new_cipher(TlsHalf *half, TlsCipher *cipher, Epoch epoch, Bytes record)
{
    bool opened = open_from(half, cipher, 0, record);
    tls_cipher_free(opened ? half->cipher : cipher);
    if (opened) {
        half->cipher = cipher;
        half->epoch = epoch;
    }
    return opened;
}

/* TLS 1.3 changes keys as it goes. A record is tried under the present keys and then under the
 * later ones, which needs no reading of the encrypted handshake and survives the loss of it. */
static bool open_record(TlsHalf *half, Bytes record)
{
    if (open_from(half, half->cipher, half->sequence, record))
        return true;
    bool is_13 = tls_handshake_is_13(&half->tls->handshake);
    if (half->cipher && half->epoch == EPOCH_TRAFFIC)
        return is_13 &&
               try_new_cipher(half, tls13_next_cipher(half->cipher), EPOCH_TRAFFIC, record);
    Epoch first = EPOCH_EARLY;
    if (!is_13)
        first = EPOCH_TRAFFIC;
    else if (half->cipher)
        first = half->epoch + 1;
    for (Epoch epoch = first; epoch <= EPOCH_TRAFFIC; epoch++)
        if (try_new_cipher(half, cipher_for(half, epoch), epoch, record))
            return true;
    return false;
}

static void pass_gap(TlsHalf *half, uint64_t size, Stamp stamp)
{
    half->lost_records =
        LESSER(half->lost_records + size / SHORTEST_SEALED_RECORD + 2, (uint64_t)MOST_LOST_RECORDS);
    half->tls->sink.gap(half->tls->sink.context, half->from, stamp);
}

/* TLS 1.2 may shake hands again under the old keys, each direction up to its ChangeCipherSpec. */
static void follow_renegotiation(TlsHalf *half, uint8_t type, Bytes plain)
{
    if (type == RECORD_CHANGE_CIPHER) {
        tls_cipher_free(half->cipher);
        half->cipher = nullptr;
        half->renegotiating = half->in_hello = false;
    }
    if (type != RECORD_HANDSHAKE || plain.size == 0)
        return;
    if (!half->renegotiating && plain.data[0] == tls_hello_type(half->from))
        half->renegotiating = half->in_hello = true;
    if (half->in_hello)
        half->in_hello = !tls_handshake_add(&half->tls->handshake, half->from, plain);
}

static void read_plain(TlsHalf *half, uint8_t type, Bytes plain, Stamp stamp)
{
    Tls *tls = half->tls;
    if (type == RECORD_HANDSHAKE && half->from == FROM_SERVER && half->epoch == EPOCH_HANDSHAKE &&
        half->sequence == 1 && tls_accepts_early_data(plain)) {
        tls->early_data_accepted = true;
        if (tls->early_data.size)
            tls->sink.data(tls->sink.context, FROM_CLIENT, buffer_bytes(&tls->early_data), stamp);
    }
    if (!tls_handshake_is_13(&tls->handshake))
        follow_renegotiation(half, type, plain);
    if (type != RECORD_DATA || plain.size == 0)
        return;
    if (half->epoch != EPOCH_EARLY || tls->early_data_accepted)
        tls->sink.data(tls->sink.context, half->from, plain, stamp);
    else if (tls->early_data.size < LIMIT_WAITING_BYTES)
        buffer_add(&tls->early_data, plain);
}

static void decrypt_record(TlsHalf *half, Bytes record, Stamp stamp)
{
    Tls *tls = half->tls;
    if (!open_record(half, record)) {
        /* Before its traffic keys a direction has only handshake, and early data that may be
         * refused. */
        bool was_reading = half->cipher && half->epoch == EPOCH_TRAFFIC;
        if (was_reading && !half->lost_records)
            session_report(inlet_session(tls->inlet), FINDING_CAPTURE_GAP, place_at(stamp),
                           "a TLS record from the %s does not decrypt", direction_name(half->from));
        if (was_reading)
            pass_gap(half, 0, stamp);
        else
            half->unopened_bytes += record.size;
        if (++half->failures == MOST_FAILURES)
            give_up(tls, stamp);
        return;
    }
    credit(tls, record.size + half->unopened_bytes);
    half->lost_records = half->unopened_bytes = half->failures = 0;
    Bytes plain = buffer_bytes(&tls->plain);
    uint8_t type = record.data[0];
    /* In TLS 1.3 the true type is the last byte that is not padding. */
    if (tls_handshake_is_13(&tls->handshake))
        for (type = 0; plain.size && type == 0;)
            type = plain.data[--plain.size];
    read_plain(half, type, plain, stamp);
}

static void stop_waiting(Tls *tls)
{
    if (tls->waiting.count && !tls_handshake_has_secrets(&tls->handshake))
        give_up(tls, tls->waiting.items[0].stamp);
    FOR_EACH (item, tls->waiting) {
        if (item->gap && !tls->given_up)
            pass_gap(&tls->halves[item->from], item->gap, item->stamp);
        else if (!tls->given_up)
            decrypt_record(&tls->halves[item->from], buffer_bytes(&item->record), item->stamp);
        buffer_free(&item->record);
    }
    tls->waiting.count = tls->waiting_bytes = 0;
}

static bool opens_first_record(void *context, Bytes secret)
{
    Tls *tls = context;
    TlsCipher *cipher = tls13_cipher(tls_handshake_suite(&tls->handshake), secret, LABELS_OF_TLS);
    bool opens =
        cipher && tls_cipher_open(cipher, 0, buffer_bytes(&tls->first_sealed), &tls->plain);
    tls_cipher_free(cipher);
    return opens;
}

static void search_for_secrets(Tls *tls)
{
    if (tls->first_sealed.size)
        tls_handshake_search(&tls->handshake, FROM_SERVER, EPOCH_HANDSHAKE, opens_first_record,
                             tls);
}

/* Early data comes before the server's hello, and a live key log lags behind its connection. */
static void wait_for_secrets(Tls *tls, WaitingRecord item, Bytes record)
{
    buffer_add(&item.record, record);
    if (item.from == FROM_SERVER && tls->first_sealed.size == 0 &&
        tls->handshake.hellos[FROM_CLIENT].may_hide_another)
        buffer_add(&tls->first_sealed, record);
    PUSH(tls->waiting, item);
    tls->waiting_bytes += sizeof item + record.size;
    search_for_secrets(tls);
    bool hopeful =
        tls->handshake.said_hello[FROM_CLIENT] && tls_handshake_is_hopeful(&tls->handshake);
    if (!hopeful || tls->waiting_bytes > LIMIT_WAITING_BYTES ||
        tls_handshake_has_secrets(&tls->handshake))
        stop_waiting(tls);
}

/* Without secrets, only sizes tell a connection that was opened in advance and never used. In HTTP
 * the client speaks first. */
static void look_for_data(TlsHalf *half, Bytes record)
{
    Tls *tls = half->tls;
    if (record.data[0] != RECORD_DATA)
        return;
    if (!tls_handshake_has_hellos(&tls->handshake) || !tls_handshake_is_13(&tls->handshake)) {
        tls->may_have_data = true;
    } else if (half->from == FROM_CLIENT && record.size != SEALED_ALERT_BYTES) {
        bool is_finished =
            record.size == SEALED_FINISHED_BYTES || record.size == SEALED_LONG_FINISHED_BYTES;
        tls->may_have_data |= tls->client_finished || !is_finished;
        tls->client_finished = true;
    }
}

static bool is_sealed(const TlsHalf *half, Bytes record)
{
    const TlsHandshake *handshake = &half->tls->handshake;
    uint8_t type = record.data[0];
    if (type == RECORD_DATA)
        return true;
    if (type == RECORD_CHANGE_CIPHER && record.size < SHORTEST_SEALED_RECORD)
        return false;
    return half->sealed && tls_handshake_has_hellos(handshake) && !tls_handshake_is_13(handshake);
}

static void read_clear_record(TlsHalf *half, Bytes record)
{
    credit(half->tls, record.size);
    if (record.data[0] == RECORD_CHANGE_CIPHER)
        half->sealed = true;
    /* After a HelloRetryRequest the second hellos repeat all that matters. */
    else if (record.data[0] == RECORD_HANDSHAKE && !half->tls->handshake.said_hello[half->from])
        tls_handshake_add(&half->tls->handshake, half->from, bytes_skip(record, TLS_HEADER_BYTES));
}

static void read_record(TlsHalf *half, Bytes record)
{
    Tls *tls = half->tls;
    look_for_data(half, record);
    if (tls->given_up)
        return;
    if (!is_sealed(half, record))
        read_clear_record(half, record);
    else if (half->cipher && tls->waiting.count == 0)
        decrypt_record(half, record, tls->now);
    else
        wait_for_secrets(tls, (WaitingRecord){.from = half->from, .stamp = tls->now}, record);
}

static bool is_hopeless(const Tls *tls)
{
    return tls->given_up && tls->may_have_data;
}

static size_t read_records(void *context, Bytes bytes)
{
    TlsHalf *half = context;
    Bytes rest = bytes;
    while (rest.size >= TLS_HEADER_BYTES && !is_hopeless(half->tls)) {
        size_t size = record_size(rest);
        if (size == 0 ||
            (half->out_of_step && (rest.data[0] != RECORD_DATA || rest.data[2] != 3))) {
            half->out_of_step = half->tls->may_have_data = true;
            rest = bytes_skip(rest, 1);
            continue;
        }
        if (size > rest.size)
            break;
        half->out_of_step = false;
        read_record(half, bytes_head(rest, size));
        rest = bytes_skip(rest, size);
    }
    return is_hopeless(half->tls) ? bytes.size : bytes.size - rest.size;
}

void tls_feed(Tls *tls, Direction from, Bytes bytes, Stamp stamp)
{
    tls->now = stamp;
    tls->uncredited += bytes.size;
    buffer_feed_records(&tls->halves[from].carry, bytes, read_records, &tls->halves[from]);
}

void tls_skip(Tls *tls, Direction from, uint64_t size, Stamp stamp)
{
    TlsHalf *half = &tls->halves[from];
    half->carry.size = 0;
    half->out_of_step = half->sealed = tls->may_have_data = true;
    if (tls->waiting.count)
        wait_for_secrets(tls, (WaitingRecord){.from = from, .stamp = stamp, .gap = size}, NO_BYTES);
    else if (!tls->given_up)
        pass_gap(half, size, stamp);
}

void tls_tick(Tls *tls, Nanos now)
{
    if (tls->waiting.count)
        search_for_secrets(tls);
    if (tls->waiting.count && (tls_handshake_has_secrets(&tls->handshake) ||
                               now - tls->waiting.items[0].stamp.time > LONGEST_WAIT_FOR_SECRETS))
        stop_waiting(tls);
}

void tls_flush(Tls *tls)
{
    if (tls_handshake_has_secrets(&tls->handshake))
        stop_waiting(tls);
}

static bool is_all_that_is_known(const Connection *connection)
{
    return connection->transport == TRANSPORT_TLS && !connection->protocol->dissect;
}

void tls_close(Tls *tls, Stamp stamp)
{
    stop_waiting(tls);
    bool failing = tls->halves[FROM_SERVER].failures || tls->halves[FROM_CLIENT].failures;
    if (!tls->given_up && is_all_that_is_known(inlet_connection(tls->inlet)) &&
        (failing || !tls_handshake_has_secrets(&tls->handshake)))
        give_up(tls, stamp);
    const Buffer *cut = &tls->halves[FROM_SERVER].carry;
    if (cut->size && !tls->given_up) {
        session_report(inlet_session(tls->inlet), FINDING_CAPTURE_CUT_OFF, place_at(stamp),
                       "the stream from the server ends inside a TLS record");
        session_lose(inlet_session(tls->inlet), (Loss){FROM_SERVER, SIZE_UNKNOWN, true});
    }
    if (!tls->may_have_data && tls->halves[FROM_CLIENT].carry.size == 0)
        credit(tls, tls->uncredited);
    for (TlsHalf *half = tls->halves; half < tls->halves + 2; half++) {
        if (!tls->given_up && tls->uncredited)
            inlet_cut_off(tls->inlet, half->from, half->carry.size);
        buffer_free(&half->carry);

        tls_cipher_free(half->cipher);
    }
    tls_handshake_free(&tls->handshake);
    buffer_free(&tls->first_sealed);
    buffer_free(&tls->plain);
    buffer_free(&tls->early_data);
    free(tls->waiting.items);
    free(tls);
}
