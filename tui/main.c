#include "analyzer/input/interface.h"
#include "analyzer/os/files.h"
#include "dissect/base/limits.h"
#include "dissect/map/tile_codes.h"
#include "tui/cli/help.h"
#include "tui/print/console.h"

static Exit run_with_types(Options *options)
{
    Buffer text = {};
    Error error;
    Phrase why;
    TileCodes *codes = nullptr;
    if (options->types_path && file_read(options->types_path, MIB, &text, &error)) {
        codes = tile_codes_parse(buffer_bytes(&text), &why);
        if (!codes)
            fail(&error, "--types %s: %s", options->types_path, why.text);
    }
    buffer_free(&text);
    options->input.dissect.tile_codes = codes;
    options->input.stop_request = console_brake();
    Exit exit = options->types_path && !codes ? refuse(&error) : options->command->run(options);
    tile_codes_free(codes);
    return exit;
}

static Exit run_command(Options *options)
{
    Error error;
    if (options->help)
        help_add(console_out(), options->command);
    else if (options->version)
        buffer_add_text(console_out(), "spritecap " SPRITECAP_VERSION "\n");
    else if (!options->list_interfaces)
        return run_with_types(options);
    else if (!interfaces_list(console_out(), &error))
        return refuse(&error);
    return EXIT_FINE;
}

int main(int argc, char **argv)
{
    console_start();
    Options options;
    Error error;
    Exit code =
        options_parse(&options, argc, argv, &error) ? run_command(&options) : refuse(&error);
    console_flush();
    options_free(&options);
    return argc > 1 ? (int)console_exit_code(code) : EXIT_UNUSABLE;
}
