#include <inttypes.h>

#include "analyzer/gates/init_input.h"
#include "analyzer/os/files.h"
#include "analyzer/picture/map_picture.h"
#include "analyzer/picture/png_batch.h"
#include "analyzer/picture/scene.h"
#include "analyzer/picture/scene_picture.h"
#include "analyzer/picture/swap_sources.h"
#include "analyzer/words/file_names.h"
#include "analyzer/words/units.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"

/* A swap takes a few bytes and its picture may take 256 MB, so one run expands only so much. */
static constexpr uint64_t MOST_EXPORTED_PIXELS = 1 << 30;

typedef struct {
    uint64_t key;
} Written;

typedef struct {
    InputOptions input;
    Run *run;
    Inits inits;
    const Options *options;

    PngBatch pngs;
    Table seen_payloads, written_sprites;
    Scene *scene;
    uint32_t scene_connection;
    Map *world; /* of the first map's connection, as it was at the moment */
    uint64_t scene_packets, world_packets, packets, pixels;
    Buffer path;
    bool failed;
    Error error;
} Export;

static void stop_unless(Export *export, bool done)
{
    export->failed |= !done;
    if (!done)
        run_stop(export->run);
}

/* Null once anything has failed. */
static const char *path_in(Export *export, const char *folder, Phrase name)
{
    export->path.size = 0;
    buffer_printf(&export->path, "%s/%s", folder, name.text);
    if (!export->failed)
        stop_unless(export, guard_allows(export->options->input.guard, buffer_text(&export->path),
                                         &export->error));
    return export->failed ? nullptr : buffer_text(&export->path);
}

static void on_packet(void *context, Connection *connection, const Packet *packet)
{
    Export *export = context;

    if (connection->id == export->scene_connection)
        export->scene_packets = packet->number;
    const char *folder = export->options->packets_folder;
    if (!folder)
        return;
    const char *path = path_in(export, folder, packet_file_name(connection, packet));
    if (path) {
        stop_unless(export, file_write(path, packet->bytes, &export->error));
        export->packets++;
    }
}

/* Whether this is the first sprite with its id, label and size to look so. */
static bool is_first(Table *seen, const SpriteDefinition *definition, uint64_t look)
{
    uint64_t traits[] = {definition->id, definition->width, definition->height, look};
    bool is_new;
    table_obtain(
        seen,
        &(uint64_t){hash_bytes(definition->label, hash_bytes(bytes_of(traits, sizeof traits), 0))},
        &is_new);
    return is_new;
}

static void write_sprites(Export *export)
{
    png_batch_make(&export->pngs, run_crew(export->run));
    FOR_EACH (order, export->pngs.orders) {
        if (!order->is_decoded ||
            !is_first(&export->written_sprites, &order->sprite->definition, order->rgba_crc32))
            continue;
        const char *path = path_in(export, export->options->sprites_folder, order->name);
        if (path)
            stop_unless(export, png_file_write(path, buffer_bytes(&order->png), &export->error));
    }
    png_batch_clear(&export->pngs);
}

/* Every viewer is sent the same sprites, and each is written once. */
static void export_sprite(Export *export, Connection *connection, const Packet *packet,
                          const Message *message)
{
    const SpriteDefinition *definition = &message->sprite;
    Sprite *sprite = swap_sources_define(connection, message);
    uint64_t as_sent = hash_bytes(definition->payload,
                                  sprite->plane ? sprite->plane->digest.low : definition->encoding);
    bool is_new = sprite->has_pixels && !export->failed &&
                  is_first(&export->seen_payloads, definition, as_sent);
    export->pixels += is_new ? sprite_pixel_count(definition) : 0;
    if (is_new && export->pixels > MOST_EXPORTED_PIXELS) {
        write_sprites(export);
        stop_unless(export, fail(&export->error, "the sprites have over 2^30 pixels in all; export "
                                                 "one connection at a time with --conn"));
    } else if (is_new && png_batch_add(&export->pngs, sprite, definition->inflated,
                                       sprite_file_name(connection, packet, message))) {
        write_sprites(export);
    }
    sprite_release(sprite);
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Export *export = context;
    const Options *options = export->options;
    if (packet->from != FROM_SERVER)
        return;
    bool draws = connection->protocol->has_scene;
    if (options->scene_file && !export->scene_connection && draws &&
        (!connection->sprites_off || options->input.dissect.connection)) {
        export->scene_connection = connection->id;
        export->scene_packets = packet->number;
    }
    bool in_scene = connection->id == export->scene_connection &&
                    moment_includes(options->at, packet, run_start_time(export->run));
    for (const Message *message = messages; message < messages + count; message++) {
        if (in_scene)
            scene_apply(export->scene, message);
        if (options->sprites_folder && message_defines_sprite(message))
            export_sprite(export, connection, packet, message);
    }
    if (run_is_live(export->run))
        write_sprites(export);
}

static void release_world(void *world)
{
    map_release(*(Map **)world);
}

/* Block types may come before it is known whose map is the first, so each connection has a world
 * until then. */
static void follow_world(void *context, Connection *connection, const Packet *packet)
{
    static const SlotType type = {sizeof(Map *), release_world};
    Export *export = context;
    const World *first = &export->inits.world;
    if (!connection->protocol->edit_world || (first->first && first->connection != connection->id))
        return;
    Map **world = slots_obtain(&connection->sink_states, export, &type);
    if (packet->from == FROM_SERVER &&
        moment_includes(export->options->at, packet, run_start_time(export->run)))
        connection->protocol->edit_world(packet, world);
    if (first->first && !export->world)
        export->world = *world ? map_retain(*world) : map_new(first->first->format);
    export->world_packets = packet->number;
}

static bool has_moment(Moment at, uint32_t connection, uint64_t packets, Error *error)
{
    return at.kind != AT_PACKET || at.packet <= packets ||
           fail(error, "--at %" PRIu64 ": connection %u has only %s packets", at.packet, connection,
                format_count(packets).text);
}

static bool write_picture(Image image, const char *path, const char *what, Error *error)
{
    bool written = image.width ? image_write_png(&image, path, error)
                               : fail(error, "%s has nothing to draw", what);
    if (written)
        say("wrote %s to %s (%ux%u)", what, path, image.width, image.height);
    image_free(&image);
    return written;
}

static bool export_scene(const Export *export, Error *error)
{
    const Options *options = export->options;
    Image image;
    if (!export->scene_connection)
        return fail(
            error,
            "no connection has a scene: that needs sprites with pixels, or Bitscreen frames");
    return has_moment(options->at, export->scene_connection, export->scene_packets, error) &&
           scene_draw(export->scene, &image, error) &&
           write_picture(image, options->scene_file,
                         phrase("the scene of connection %u", export->scene_connection).text,
                         error);
}

static bool export_map(const Export *export, Error *error)
{
    const Options *options = export->options;
    const World *first = &export->inits.world;
    if (!first->first)
        return fail(error, "there is no map in %s", run_name(export->run));
    if (!export->world && options->at.kind != AT_END && !options->scene_file)
        return fail(error,
                    "--at is for a world that a game's packets build, and this map came whole");
    if (!export->world)
        return write_picture(map_poster(first->first), options->map_file, "the map", error);
    voxels_count(&export->world->voxels);
    return has_moment(options->at, first->connection, export->world_packets, error) &&
           write_picture(map_poster(export->world), options->map_file, "the world", error);
}

static bool export_pictures(const Export *export, Error *error)
{
    const Options *options = export->options;
    if (options->sprites_folder)
        say("wrote %s sprite%s to %s", format_count(export->written_sprites.count).text,
            plural(export->written_sprites.count), options->sprites_folder);
    if (options->packets_folder)
        say("wrote %s packet%s to %s", format_count(export->packets).text, plural(export->packets),
            options->packets_folder);
    if (options->scene_file && !export_scene(export, error))
        return false;
    return !options->map_file || export_map(export, error);
}

/* A malformed init is saved as it is, and reading the baseline finds the same faults. */
static Exit export_baseline(const Export *export)
{
    const Inits *inits = &export->inits;
    const char *path = export->options->init_file;
    Buffer baseline = {}, name = {};
    size_t whole = 0;
    FOR_EACH (endpoint, inits->endpoints) {
        whole += endpoint->connection != nullptr;
        if (!endpoint->connection)
            say("%s has no whole init; record from before the client connects until play has begun",
                endpoint_name(endpoint, &name));
    }
    Error error;
    Exit exit = EXIT_FINE;
    baseline_encode(&baseline, inits->endpoints.items, inits->endpoints.count);
    if (whole == 0 || whole < inits->endpoints.count ||
        may_lack_inits(inits, run_outcome(export->run))) {
        say("%s is not written: %s", path,
            inits->endpoints.count
                ? "not every init was seen; 'spritecap validate' says why"
                : why_no_game(&export->options->input, run_outcome(export->run)));
        exit = EXIT_INCOMPLETE;
    } else if (!file_write(path, buffer_bytes(&baseline), &error)) {
        exit = refuse(&error);
    } else {
        say("wrote the init of %zu endpoint%s to %s (%s)", whole, plural(whole), path,
            format_size(baseline.size).text);
    }
    buffer_free(&baseline);
    buffer_free(&name);
    return exit;
}

/* Asked before the reading, and again after it, which may have found more inputs. */
static bool may_write_files(const Options *options, Error *error)
{
    const char *files[] = {options->init_file, options->scene_file, options->map_file,
                           options->input.write_path};
    for (size_t i = 0; i + 1 < COUNT_OF(files); i++) {
        if (!files[i])
            continue;
        for (size_t other = i + 1; other < COUNT_OF(files); other++)
            if (files[other] && file_is_same(files[i], files[other]))
                return fail(error, "%s is named for two outputs", files[i]);
        if (!guard_allows(options->input.guard, files[i], error))
            return false;
    }
    return true;
}

static bool prepare(const Options *options, Error *error)
{
    const char *folders[] = {options->sprites_folder, options->packets_folder};
    if (!options->init_file && !options->scene_file && !options->map_file && !folders[0] &&
        !folders[1])
        return fail(error, "say what to export: --init FILE, --sprites DIR, --scene FILE, --map "
                           "FILE or --packets DIR");
    if (options->at.kind != AT_END && !options->scene_file && !options->map_file)
        return fail(error, "--at goes with --scene or --map");
    if (!may_write_files(options, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folders[i] && !folder_make(folders[i], error))
            return false;
    return true;
}

static Exit run_export(Export *export)
{
    const Options *options = export->options;
    export->input.stop_after_init = !options->packets_folder && options->at.kind == AT_END;
    export->input.dissect.passes_inflated = options->sprites_folder != nullptr;
    Sink sinks[] = {inits_sink(&export->inits),
                    {.context = export,
                     .packet = on_packet,
                     .messages = on_messages,
                     .packet_done = options->map_file ? follow_world : nullptr,
                     .takes_runs = !options->scene_file}};
    if (!options->init_file)
        sinks[0].packet = nullptr; /* so no init is kept */
    bool read = read_whole_input(&export->input, sink_chain(sinks, COUNT_OF(sinks)), &export->run,
                                 EXIT_INCOMPLETE);
    if (export->run)
        write_sprites(export);
    if (!read)
        return EXIT_UNUSABLE;
    say_if_no_play(&export->input);
    if (export->failed || !may_write_files(options, &export->error) ||
        !export_pictures(export, &export->error))
        return refuse(&export->error);
    return options->init_file ? export_baseline(export) : EXIT_FINE;
}

Exit command_export(const Options *options)
{
    Error error;
    if (!prepare(options, &error))
        return refuse(&error);
    Export export = {.input = options->input,
                     .options = options,
                     .seen_payloads = TABLE_OF(Written),
                     .written_sprites = TABLE_OF(Written),
                     .scene = scene_new()};
    inits_init(&export.inits);
    Exit exit = run_export(&export);
    run_free(export.run);
    inits_free(&export.inits);
    table_clear(&export.seen_payloads);
    table_clear(&export.written_sprites);
    scene_free(export.scene);
    map_release(export.world);
    buffer_free(&export.path);
    return exit;
}
