#include "analyzer/mutate/response.h"

#include <ctype.h>

enum {
    SHELL_SIGNAL_BASE = 128,
};

Response response_of_end(const siginfo_t *end)
{
    if (end->si_code != CLD_EXITED)
        return (Response){ANSWER_CRASHED, .signal = end->si_status};
    /* A wrapper script reports its program's crash in this way. */
    int signal = end->si_status - SHELL_SIGNAL_BASE;
    if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
        signal == SIGFPE || signal == SIGKILL)
        return (Response){ANSWER_CRASHED, .signal = signal};
    return (Response){end->si_status ? ANSWER_REJECTED : ANSWER_ACCEPTED, end->si_status};
}

static Bytes take_word(Bytes *text)
{
    *text = text_trim(*text);
    size_t size = 0;
    while (size < text->size && !isspace(text->data[size]))
        size++;
    Bytes word = bytes_head(*text, size);
    *text = bytes_skip(*text, size);
    return word;
}

void response_compare_pixels(Response *response, const Mutant *mutant, Bytes numbers)
{
    if (response->answer != ANSWER_ACCEPTED || !mutant->valid)
        return;
    /* JavaScript's bit operators give the same 32 bits with a sign. */
    for (int64_t crc; response->wrong_at < mutant->crcs.count &&
                      text_to_integer(take_word(&numbers), &crc) && crc >= INT32_MIN &&
                      crc <= UINT32_MAX && (uint32_t)crc == mutant->crcs.items[response->wrong_at];)
        response->wrong_at++;
    response->has_wrong_pixels = response->wrong_at < mutant->crcs.count || text_trim(numbers).size;
}

Phrase response_words(Response response)
{
    if (response.answer == ANSWER_HUNG)
        return phrase("no answer in time");
    if (response.signal)
        return phrase("signal %d (%s)", response.signal, strsignal(response.signal));
    if (response.has_wrong_pixels)
        return phrase("CRC number %u is wrong, missing or extra", response.wrong_at + 1);
    if (response.exit_code)
        return phrase("exit code %d", response.exit_code);
    return phrase("%s", response.answer == ANSWER_CRASHED ? "it ended" : "");
}
