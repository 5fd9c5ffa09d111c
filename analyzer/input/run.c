#include "analyzer/input/run.h"

#include "analyzer/input/bpf.h"
#include "analyzer/input/content.h"
#include "analyzer/input/keylog_file.h"
#include "analyzer/input/recorder.h"
#include "analyzer/input/referee.h"
#include "analyzer/input/source.h"
#include "analyzer/os/thread_crew.h"
#include "analyzer/words/units.h"
#include "dissect/base/url.h"
#include "dissect/capture/frames.h"

/* With stop_after_init: how long to wait for a silent server, and for any. */
static constexpr Nanos LONGEST_SILENCE = 5 * SECOND;
static constexpr Nanos LONGEST_STAY = 60 * SECOND;

/* A step that ends sooner loses nothing to a stop. */
static constexpr Nanos OVERLONG_STEP = 30 * MILLISECOND;

struct Run {
    Referee referee;
    const InputOptions *options;
    Crew crew;
    Dissector *dissector;
    Source *source;
    Bpf *bpf;
    Recorder *recorder;
    ARRAY(KeylogFile) keylogs;
    Buffer name;
    Nanos opened, step_began, last_heard; /* by clock_steady() */
    size_t urls_left_behind;
    atomic_bool braked; /* it is asked on several threads */
    bool stopped_early, told_to_stop;
    RunStatus ending; /* RUN_BUSY until it has ended */
};

static bool on_frame(void *context, const Frame *frame)
{
    Run *run = context;
    if (run->bpf && !bpf_accepts(run->bpf, frame))
        return false;
    if (run->recorder)
        recorder_add(run->recorder, frame);
    return true;
}

static bool is_braking(void *context)
{
    Run *run = context;
    if (!run->braked && clock_steady() - run->step_began > OVERLONG_STEP &&
        brake_is_pulled(&run->options->stop_request))
        run->braked = true;
    return run->braked;
}

Brake run_brake(Run *run)
{
    return (Brake){is_braking, run};
}

const Crew *run_crew(const Run *run)
{
    return &run->crew;
}

static void set_name(Run *run)
{
    const InputOptions *options = run->options;
    Bytes first = bytes_of_text(options->interface ? options->interface : options->names[0]);
    Buffer name = {};
    if (input_is_url(options)) {
        Url url = url_parse(first);
        buffer_printf(&name, "%.*s://%.*s", PRINT_BYTES(url.scheme), PRINT_BYTES(url.authority));
        url_add_target(&name, url.target, options->dissect.show_secrets);
    } else {
        buffer_add(&name, bytes_is(first, "-") ? LITERAL("standard input") : first);
    }
    if (options->name_count > 1)
        buffer_printf(&name, " and %zu more", options->name_count - 1);
    text_escape(&run->name, buffer_bytes(&name));
    buffer_text(&run->name);
    buffer_free(&name);
}

/* The guard is asked again once the file is there, as it
 * may be an input that was still to be made. */
static bool open_recorder(Run *run, Error *error)
{
    const char *path = run->options->write_path;
    Guard *guard = run->options->guard;
    if (strcmp(path, "-") == 0)
        return fail(error, "-w needs a file, as standard output has the results");
    if (!guard_allows(guard, path, error))
        return false;
    run->recorder = recorder_open(path, error);
    if (!run->recorder || !guard_allows(guard, path, error))
        return false;
    guard_add(guard, path);
    return true;
}

static bool open_keylog(Run *run, const char *path, bool must_have_secrets, Error *error)
{
    PUSH(run->keylogs, (KeylogFile){});
    return keylog_file_open(&LAST(run->keylogs), path, must_have_secrets,
                            dissector_keylog(run->dissector), error);
}

/* A key log that is to be written during a live run need not be there yet. */
static bool open_keylogs(Run *run, bool live, Error *error)
{
    const Strings *paths = &run->options->keylog_paths;
    if (paths->count == 0 && getenv("SSLKEYLOGFILE"))
        return open_keylog(run, getenv("SSLKEYLOGFILE"), false, error);
    FOR_EACH (path, *paths)
        if (!open_keylog(run, *path, !live, error))
            return false;
    return true;
}

static void refresh_keylogs(Run *run)
{
    FOR_EACH (file, run->keylogs)
        keylog_file_refresh(file);
}

/* The source comes last: once an interface is open, root is gone. */
static bool open_parts(Run *run, Error *error)
{
    const InputOptions *options = run->options;
    DissectOptions dissect = options->dissect;
    dissect.brake = run_brake(run);
    dissect.crew = run->crew = thread_crew_new();
    dissect.keys_may_arrive =
        input_is_live(options) && (options->keylog_paths.count || getenv("SSLKEYLOGFILE"));
    if (input_is_url(options))
        dissect.audience = AUDIENCE_ALL;
    if (options->capture_filter || options->write_path)
        dissect.frames = (FrameFilter){on_frame, run};
    run->dissector = dissector_new(&dissect, referee_sink(&run->referee));
    run->referee.account = dissector_account(run->dissector);
    if (!open_keylogs(run, input_is_live(options), error))
        return false;
    if (options->capture_filter && !options->interface) {
        run->bpf = bpf_new(options->capture_filter, error);
        if (!run->bpf)
            return false;
    }
    if (options->write_path && !open_recorder(run, error))
        return false;
    if (options->interface)
        run->source = interface_open(options, run->dissector, error);
    else if (input_is_url(options))
        run->source = url_open(options, run->dissector, error);
    else
        run->source = files_open(options, run->dissector, error);
    return run->source != nullptr;
}

Run *run_open(const InputOptions *options, Sink sink, Error *error)
{
    Run *run = NEW(Run);
    run->referee.sink = sink;
    run->options = options;
    set_name(run);
    if (!open_parts(run, error)) {
        run_free(run);
        return nullptr;
    }
    run->opened = run->last_heard = clock_steady();
    return run;
}

void run_free(Run *run)
{
    if (!run)
        return;
    run->referee.sink = (Sink){};
    dissector_mute(run->dissector);
    referee_finish(&run->referee);
    if (run->source)
        run->source->free(run->source->state);
    dissector_free(run->dissector);
    thread_crew_free(run->crew);
    bpf_free(run->bpf);
    recorder_free(run->recorder);
    FOR_EACH (file, run->keylogs)
        keylog_file_close(file);
    free(run->keylogs.items);
    buffer_free(&run->name);
    free(run);
}

/* A pause proves little, as a server may be loading its map. Only play shows that an init is over.
 */
static bool has_seen_init(const Run *run)
{
    const Connection *connection = run->referee.latest;
    Nanos now = clock_steady();
    if (now - run->last_heard > LONGEST_SILENCE || now - run->opened > LONGEST_STAY)
        return true;
    if (connection && !connection->open) /* it is an earlier URL's */
        return false;
    if (connection && !connection->game) /* a game may yet follow some text */
        return now - run->opened > 2 * LONGEST_SILENCE;
    return connection && connection->init.state != INIT_OPEN;
}

static bool is_time_to_stop(const Run *run)
{
    const InputOptions *options = run->options;
    if (options->duration)
        return clock_steady() - run->opened >= options->duration;
    return options->stop_after_init && input_is_url(options) && has_seen_init(run);
}

static bool save_frames(Run *run, RunStatus status, Error *error)
{
    if (!run->recorder)
        return true;
    if (status != RUN_DONE)
        return recorder_flush(run->recorder, error);
    if (!run->source->live && dissector_now(run->dissector).frame == 0)
        return fail(error, "%s is not written: the input has no frames", run->options->write_path);
    return recorder_finish(run->recorder, error);
}

/* The last one's connection is closed first, or the time spent here would pass for its silence. */
static RunStatus visit_next_url(Run *run, Error *error)
{
    InputOptions rest = *run->options;
    rest.names += ++run->urls_left_behind;
    capture_finish(run->dissector);
    Source *next = run->told_to_stop ? nullptr : url_open(&rest, run->dissector, error);
    run->stopped_early = run->told_to_stop;
    if (!next)
        return run->told_to_stop ? RUN_DONE : RUN_FAILED;
    run->source->free(run->source->state);
    run->source = next;
    run->opened = run->last_heard = clock_steady();
    return RUN_BUSY;
}

RunStatus run_step(Run *run, Error *error)
{
    if (run->ending != RUN_BUSY)
        return run->ending;
    run->step_began = clock_steady();
    if (run->source->live) {
        refresh_keylogs(run);
        if (is_time_to_stop(run))
            run->source->stopping = true;
    }
    RunStatus status = run->source->step(run->source->state, error);
    dissector_settle(run->dissector);
    if (status == RUN_BUSY)
        run->last_heard = run->step_began;
    if (status == RUN_DONE && input_is_url(run->options) &&
        run->urls_left_behind + 1 < run->options->name_count)
        status = visit_next_url(run, error);
    if (status != RUN_FAILED &&
        ((run->bpf && !bpf_is_sound(run->bpf, error)) || !save_frames(run, status, error)))
        status = RUN_FAILED;
    if (status == RUN_DONE || status == RUN_FAILED) {
        refresh_keylogs(run);
        capture_finish(run->dissector);
        if (run->braked || run->stopped_early)
            dissector_miss(run->dissector, CAUSE_INTERRUPTED, 0);
        referee_finish(&run->referee);
        run->ending = status;
    }
    return status;
}

void run_stop(Run *run)
{
    run->stopped_early |= !run->source->live;
    run->source->stopping = run->told_to_stop = true;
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

const char *run_short_name(const Run *run)
{
    const char *slash = run_is_live(run) ? nullptr : strrchr(run_name(run), '/');
    return slash ? slash + 1 : run_name(run);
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
    referee.account = dissector_account(dissector);
    Content *reader = content_new(options, dissector, "the input", nullptr);
    dissector_earn(dissector, content.size);
    while (content.size && content_feed(reader, &content))
        continue;
    bool read = content_finish(reader, false, error);
    content_free(reader);
    capture_finish(dissector);
    referee_finish(&referee);
    dissector_free(dissector);
    *outcome = referee.outcome;
    return read;
}
