/* spritecap serve: a recording, played again to real clients. */
#include "analyzer/serve/reels.h"
#include "analyzer/serve/server.h"
#include "analyzer/words/units.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"

static constexpr Nanos FAREWELL = 50 * MILLISECOND;

static void tell_of_reels(const Reels *reels)
{
    const Reel *usual = reels_choose(reels, NO_BYTES);
    FOR_EACH (each, reels->reels) {
        const Reel *reel = *each;
        Bytes path = connection_bare_path(reel->connection);
        if (reels_choose(reels, path) == reel)
            say("%s%s: connection %u, %s packet%s in %s%s",
                path.size ? text_quote(path).text : "any path",
                path.size && reel == usual ? " and any other path" : "", reel->connection->id,
                format_count(reel->packets.count).text, plural(reel->packets.count),
                format_duration(LAST(reel->packets).time).text,
                reel->connection->missing ? ", and some that the recording lacks" : "");
    }
}

/* Only once, as a page tries again and again, and `say` is for one thread at a time. */
static void tell_of_refusal(Bytes origin)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_told))
        say("a page of the origin %s is refused; if it is your client, give that with --origin",
            text_quote(origin).text);
}

static bool serve(Reels *reels, const Options *options, Error *error)
{
    if (reels->failed)
        return fail(error, "%s", reels->failure.text);
    if (reels->reels.count == 0)
        return fail(error, "nothing to serve: no server's packets were read; 'spritecap report' "
                           "shows what there is");
    const char *address = options->listen ? options->listen : "127.0.0.1";
    Server server = {{.origin = options->origin,
                      .end = INT64_MAX / 2,
                      .farewell = FAREWELL,
                      .on_refusal = tell_of_refusal},
                     reels_play,
                     reels};
    if (!server_listen(&server, address, (uint16_t)options->port, error))
        return false;
    console_exit_on_signal(EXIT_FINE);
    buffer_printf(console_out(),
                  strchr(address, ':') ? "listening on ws://[%s]:%u\n"
                                       : "listening on ws://%s:%u\n",
                  address, server.port);
    console_flush();
    tell_of_reels(reels);
    server_run(&server, console_brake());
    return true;
}

Exit command_serve(const Options *options)
{
    Error error;
    Reels reels;
    if (options->port > UINT16_MAX)
        return refuse(&(Error){"--port can be at most 65535"});
    if ((options->input.interface || input_is_url(&options->input)) && !options->input.duration)
        return refuse(&(Error){
            "serve plays a recording; give a file, or --duration SECONDS to record first"});
    if (!reels_open(&reels, options->speed, &error))
        return refuse(&error);
    Run *run;
    Exit exit = EXIT_UNUSABLE;
    if (read_whole_input(&options->input, reels_sink(&reels), &run, EXIT_INCOMPLETE))
        exit = serve(&reels, options, &error) ? EXIT_FINE : refuse(&error);
    run_free(run);
    reels_free(&reels);
    return exit;
}
