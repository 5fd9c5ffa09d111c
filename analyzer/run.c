#include "analyzer/run.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/files.h"
#include "analyzer/referee.h"
#include "analyzer/source/bpf.h"
#include "analyzer/source/content.h"
#include "analyzer/source/keylog_file.h"
#include "analyzer/source/recorder.h"
#include "analyzer/source/source.h"
#include "analyzer/units.h"

/* With stop_after_init: how long to stay after the last sign of an init. */
#define WAIT_WHEN_WHOLE (1100 * MILLISECOND)
#define WAIT_WHEN_UNFINISHED (10 * SECOND)

/* A step that ends sooner loses nothing to a stop. */
#define LONG_STEP (40 * MILLISECOND)

struct Run {
    Referee referee; /* first, so that its sink's context is also the run */
    const InputOptions *options;
    Dissector *dissector;
    Source *source;
    Bpf *bpf;
    Recorder *recorder;
    KeylogFile keylog;
    Buffer name;
    Nanos opened, step_began; /* by clock_steady() */
    RunStatus ending;         /* RUN_BUSY until it has ended */
};

bool input_is_url(const InputOptions *options)
{
    return !options->interface && options->name_count == 1 && name_is_url(options->names[0]);
}

static bool on_frame(void *context, const Frame *frame)
{
    Run *run = context;
    if (run->bpf && !bpf_accepts(run->bpf, frame))
        return false;
    if (run->recorder)
        recorder_add(run->recorder, frame);
    return true;
}

static void on_ping(void *context, Direction from, Bytes payload)
{
    Source *source = ((Run *)context)->source;
    if (source->ping && from == FROM_SERVER)
        source->ping(source, payload);
}

static void on_close_frame(void *context, Direction from)
{
    Source *source = ((Run *)context)->source;
    source->stopping |= source->ping && from == FROM_SERVER;
}

static bool is_braking(void *context)
{
    const Run *run = context;
    return clock_steady() - run->step_began > LONG_STEP &&
           brake_is_pulled(&run->options->stop_request);
}

Brake run_brake(Run *run)
{
    return (Brake){is_braking, run};
}

static void set_name(Run *run)
{
    const InputOptions *options = run->options;
    Bytes first = bytes_of_text(options->interface ? options->interface : options->names[0]);
    Buffer name = {0};
    if (input_is_url(options)) {
        Bytes rest = first;
        buffer_add(&name, bytes_split(&rest, ':'));
        buffer_printf(&name, "://%.*s", PRINT_BYTES(text_url_host(first)));
        text_add_path(&name, first, options->dissect.show_secrets);
    } else {
        buffer_add(&name, bytes_is(first, "-") ? LITERAL("standard input") : first);
    }
    if (options->name_count > 1)
        buffer_printf(&name, " and %zu more", options->name_count - 1);
    text_escape(&run->name, buffer_bytes(&name));
    buffer_text(&run->name);
    buffer_free(&name);
}

static bool open_recorder(Run *run, Error *error)
{
    const InputOptions *options = run->options;
    const char *path = options->write_path;
    if (strcmp(path, "-") == 0)
        return fail(error, "-w needs a file, as standard output has the results");
    bool is_input = (run->keylog.path && file_is_same(path, run->keylog.path)) ||
                    (options->ca_path && file_is_same(path, options->ca_path));
    for (size_t i = 0; i < options->name_count; i++)
        is_input |= file_is_same(path, options->names[i]);
    if (is_input)
        return fail(error, "-w %s would overwrite an input", path);
    return (run->recorder = recorder_open(path, error)) != NULL;
}

static bool is_live(const InputOptions *options)
{
    struct stat found;
    if (options->interface || input_is_url(options))
        return true;
    const char *name = options->names[0];
    return (strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, &found) : stat(name, &found)) == 0 &&
           !S_ISREG(found.st_mode);
}

/* The source comes last: once an interface is open, root is gone. */
static bool open_parts(Run *run, Error *error)
{
    const InputOptions *options = run->options;
    DissectOptions dissect = options->dissect;
    dissect.brake = run_brake(run);
    dissect.keys_may_arrive = is_live(options) && (options->keylog_path || getenv("SSLKEYLOGFILE"));
    Sink sink = referee_sink(&run->referee);
    sink.frame = options->capture_filter || options->write_path ? on_frame : NULL;
    sink.ping = on_ping;
    sink.close_frame = on_close_frame;
    run->dissector = dissector_new(&dissect, sink);
    if (!keylog_file_open(&run->keylog, options->keylog_path, is_live(options),
                          dissector_keylog(run->dissector), error) ||
        (options->capture_filter && !options->interface &&
         !(run->bpf = bpf_new(options->capture_filter, error))) ||
        (options->write_path && !open_recorder(run, error)))
        return false;
    run->source = (options->interface      ? interface_open
                   : input_is_url(options) ? url_open
                                           : files_open)(options, run->dissector, error);
    return run->source != NULL;
}

Run *run_open(const InputOptions *options, Sink sink, Error *error)
{
    Run *run = NEW(Run);
    run->referee.sink = sink;
    run->options = options;
    set_name(run);
    if (!open_parts(run, error)) {
        run_free(run);
        return NULL;
    }
    run->opened = clock_steady();
    return run;
}

void run_free(Run *run)
{
    if (!run)
        return;
    run->referee.sink = (Sink){0};
    dissector_mute(run->dissector);
    referee_finish(&run->referee);
    if (run->source)
        run->source->free(run->source);
    dissector_free(run->dissector);
    bpf_free(run->bpf);
    recorder_free(run->recorder);
    keylog_file_close(&run->keylog);
    buffer_free(&run->name);
    free(run);
}

static bool has_seen_init(const Run *run)
{
    const Connection *connection = run->referee.latest;
    if (!connection || connection->init.packets == 0)
        return clock_steady() - run->opened >
               (connection && connection->game && connection->init.state == INIT_NONE
                    ? 0
                    : WAIT_WHEN_UNFINISHED);
    Nanos quiet = dissector_now(run->dissector).time -
                  (connection->init.may_end ? connection->last_time : connection->init.last_time);
    return connection->init.state != INIT_OPEN ||
           quiet > (connection->init.may_end ? WAIT_WHEN_WHOLE : WAIT_WHEN_UNFINISHED) ||
           clock_steady() - run->opened > 6 * WAIT_WHEN_UNFINISHED;
}

static bool is_time_to_stop(const Run *run)
{
    const InputOptions *options = run->options;
    if (options->duration)
        return clock_steady() - run->opened >= options->duration;
    return options->stop_after_init && input_is_url(options) && has_seen_init(run);
}

RunStatus run_step(Run *run, Error *error)
{
    if (run->ending != RUN_BUSY)
        return run->ending;
    run->step_began = clock_steady();
    if (run->source->live) {
        keylog_file_refresh(&run->keylog);
        run->source->stopping |= is_time_to_stop(run);
    }
    RunStatus status = run->source->step(run->source, error);
    if (status != RUN_FAILED &&
        ((run->bpf && !bpf_is_sound(run->bpf, error)) ||
         (run->recorder &&
          !(status == RUN_DONE ? recorder_finish : recorder_flush)(run->recorder, error))))
        status = RUN_FAILED;
    if (status == RUN_DONE || status == RUN_FAILED) {
        keylog_file_refresh(&run->keylog);
        dissector_finish(run->dissector);
        referee_finish(&run->referee);
        run->ending = status;
    }
    return status;
}

void run_stop(Run *run)
{
    run->referee.outcome.missing |= !run->source->live && run->ending == RUN_BUSY;
    run->source->stopping = true;
}

int run_fd(const Run *run)
{
    return run->source->fd;
}

bool run_is_live(const Run *run)
{
    return run->source->live;
}

double run_progress(const Run *run)
{
    Nanos duration = run->options->duration;
    if (run->source->live && duration)
        return LESSER((double)(clock_steady() - run->opened) / (double)duration, 1);
    return run->source->progress;
}

const char *run_name(const Run *run)
{
    return (const char *)run->name.data;
}

Nanos run_start_time(const Run *run)
{
    return dissector_start_time(run->dissector);
}

Stamp run_now(const Run *run)
{
    return dissector_now(run->dissector);
}

const Outcome *run_outcome(const Run *run)
{
    return &run->referee.outcome;
}

bool run_bytes(const InputOptions *options, Bytes content, Sink sink, Outcome *outcome,
               Error *error)
{
    Referee referee = {.sink = sink};
    Dissector *dissector = dissector_new(&options->dissect, referee_sink(&referee));
    Content *reader = content_new(options, dissector, "the input");
    allowance_earn(dissector_allowance(dissector), content.size);
    while (content.size && content_feed(reader, &content))
        continue;
    bool read = content_finish(reader, false, error);
    content_free(reader);
    dissector_finish(dissector);
    dissector_free(dissector);
    referee_finish(&referee);
    *outcome = referee.outcome;
    return read;
}
