#include "tui/print/console.h"

#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "analyzer/os/files.h"
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "dissect/base/url.h"

enum {
    FLUSH_BYTES = 64 * 1024,
    POLL_MILLISECONDS = 50,
    PROGRESS_BAR_CELLS = 24,
};

static constexpr Nanos PROGRESS_DELAY = 400 * MILLISECOND;
static constexpr Nanos PROGRESS_PERIOD = 100 * MILLISECOND;

static atomic_int interrupt, exit_on_signal, progress_shown;
static void (*volatile forced_exit_hook)();
static Buffer output;
static Nanos next_progress;
static bool progress_wanted, cut_short;

static void on_interrupt(int number)
{
    /* timeout(1) sends its signal twice in a row, which is not impatience. */
    static Nanos first_time;
    if (exit_on_signal && !interrupt) {
        progress_clear();
        (void)write_fully(STDERR_FILENO, LITERAL("spritecap: interrupted\n"));
        _exit(exit_on_signal);
    }
    if (!interrupt) {
        first_time = clock_steady();
    } else if (clock_steady() - first_time > PROGRESS_PERIOD) {
        if (forced_exit_hook)
            forced_exit_hook();
        _exit(128 + number);
    }
    interrupt = number;
}

/* The write then fails and says why. Unlike SIG_IGN, this is not inherited by a child. */
static void on_failed_write(int)
{
}

void console_start()
{
    setlocale(LC_CTYPE, "");
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP}, failures[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        sigaction(stops[i], &(struct sigaction){.sa_handler = on_interrupt}, nullptr);
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        sigaction(failures[i], &(struct sigaction){.sa_handler = on_failed_write}, nullptr);
    progress_wanted = isatty(STDERR_FILENO);
    next_progress = clock_steady() + PROGRESS_DELAY;
}

int console_interrupted()
{
    return interrupt;
}

static bool is_interrupted(void *)
{
    return interrupt;
}

Brake console_brake()
{
    return (Brake){is_interrupted, nullptr};
}

void console_exit_on_signal(Exit code)
{
    exit_on_signal = (int)code;
}

void console_on_forced_exit(void (*before_exit)(void))
{
    forced_exit_hook = before_exit;
}

Buffer *console_out()
{
    return &output;
}

void console_flush()
{
    Bytes bytes = buffer_bytes(&output);
    output.size = 0;
    if (bytes.size && progress_shown && isatty(STDOUT_FILENO))
        progress_clear();
    if (!write_fully(STDOUT_FILENO, bytes)) {
        say("cannot write to standard output: %s", strerror(errno));
        _exit(EXIT_UNUSABLE); /* exit() would unload libraries under the thread that reads */
    }
}

void console_flush_if_full()
{
    if (output.size >= FLUSH_BYTES)
        console_flush();
}

void say(const char *format, ...)
{
    Buffer text = {}, shown = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    console_flush();
    progress_clear();
    buffer_add_text(&shown, "spritecap: ");
    for (Bytes rest = buffer_bytes(&text); rest.size; buffer_add_byte(&shown, '\n'))
        text_escape(&shown, bytes_split(&rest, '\n'));
    (void)write_fully(STDERR_FILENO, buffer_bytes(&shown));
    buffer_free(&text);
    buffer_free(&shown);
}

Exit refuse(const Error *error)
{
    say("%s", error->text);
    return EXIT_UNUSABLE;
}

void progress_show(const char *what, double fraction)
{
    if (!progress_wanted || clock_steady() < next_progress)
        return;
    next_progress = clock_steady() + PROGRESS_PERIOD;
    Buffer line = {};
    buffer_add_text(&line, "\r\033[K");
    buffer_add(&line, text_fit(bytes_of_text(what), fraction < 0 ? 78 : 46));
    if (fraction >= 0) {
        buffer_printf(&line, " %3.0f%% ", fraction * 100);
        add_bar(&line, (uint64_t)(fraction * 1000), 1000, PROGRESS_BAR_CELLS);
    }
    progress_shown = write_fully(STDERR_FILENO, buffer_bytes(&line));
    buffer_free(&line);
}

void progress_clear()
{
    if (progress_shown)
        (void)write_fully(STDERR_FILENO, LITERAL("\r\033[K"));
    progress_shown = false;
}

bool run_is_watched(const Run *run)
{
    return run_is_live(run) && isatty(STDOUT_FILENO);
}

/* Says so if the input is a URL on which a connection is a player. */
static void warn_of_joining(const InputOptions *input)
{
    Buffer path = {};
    for (size_t i = 0; input_is_url(input) && i < input->name_count; i++, path.size = 0) {
        url_add_bare_path(&path, url_parse(bytes_of_text(input->names[i])).target);
        if (bytes_contain(buffer_bytes(&path), "player"))
            say("connecting to %s joins the match as a player",
                text_quote(buffer_bytes(&path)).text);
    }
    buffer_free(&path);
}

void warn_of_unshown(const Run *run)
{
    const Outcome *outcome = run_outcome(run);
    if (outcome->missing || outcome->by_severity[SEVERITY_ERROR] ||
        (!outcome->saw_game && outcome->by_severity[SEVERITY_NOTE]))
        say("the input has faults or gaps, so rows may be missing; 'spritecap validate' lists "
            "them");
}

static void show_reading(const Run *run)
{
    if (!progress_wanted)
        return;
    if (run_is_live(run))
        progress_show(phrase("%s frames so far; Ctrl-C ends the capture",
                             format_count(run_now(run).frame).text)
                          .text,
                      run_progress(run));
    else
        progress_show(phrase("reading %.100s", run_name(run)).text, run_progress(run));
}

void console_note_stop(const Run *run)
{
    if (!run_outcome(run)->balance.missing[CAUSE_INTERRUPTED].count)
        return;
    cut_short = true;
    say("interrupted: only part of %s was read", run_name(run));
}

Exit console_exit_code(Exit code)
{
    return code == EXIT_FINE && cut_short ? EXIT_INCOMPLETE : code;
}

bool read_input(const InputOptions *input, Sink sink, Run **run)
{
    Error error;
    warn_of_joining(input);
    *run = run_open(input, sink, &error);
    RunStatus status = *run ? RUN_BUSY : RUN_FAILED;
    while (status == RUN_BUSY || status == RUN_IDLE) {
        if (interrupt)
            run_stop(*run);
        status = run_step(*run, &error);
        show_reading(*run);
        if (status == RUN_IDLE) {
            console_flush();
            poll(&(struct pollfd){run_fd(*run), POLLIN, 0}, 1, POLL_MILLISECONDS);
        }
    }
    progress_clear();
    if (status == RUN_FAILED)
        refuse(&error);
    else
        console_note_stop(*run);
    return status == RUN_DONE;
}

bool read_whole_input(const InputOptions *input, Sink sink, Run **run, Exit on_signal)
{
    console_exit_on_signal(input_is_live(input) || input->write_path ? EXIT_FINE : on_signal);
    bool read = read_input(input, sink, run);
    console_exit_on_signal(on_signal);
    return read;
}

void say_if_no_play(const InputOptions *input)
{
    if (input_is_url(input) && input->stop_after_init && !input->duration)
        say("stayed for the init alone, and saw no play; --duration SECONDS stays longer");
}
