/* How a game's own tests can check what its encoder makes.
 *
 *     cc library_example.c $(pkg-config --cflags --libs spritecap)
 */
#include <stdio.h>

#include <spritecap.h>

static void print_finding(void *context, const spritecap_finding *finding)
{
    fprintf(context, "%s: %s\n", finding->code, finding->text);
}

int main(void)
{
    const unsigned char layer[] = {0x06, 0, 0, 1};
    const unsigned char object_on_layer_3[] = {0x02, 1, 0, 0, 0, 0, 0, 0, 0, 3, 7, 0};

    spritecap_validator *validator = spritecap_validator_new("sprite-v1", print_finding, stdout);
    spritecap_verdict first =
        spritecap_validate_packet(validator, SPRITECAP_FROM_SERVER, layer, sizeof layer);
    spritecap_verdict second = spritecap_validate_packet(
        validator, SPRITECAP_FROM_SERVER, object_on_layer_3, sizeof object_on_layer_3);
    spritecap_validator_free(validator);
    return first == SPRITECAP_VALID && second == SPRITECAP_INVALID ? 0 : 1;
}
