#include "analyzer/repack/model.h"

#include "dissect/protocols/sprite/parse.h"

void picture_offer(Artwork *picture, Encoding encoding, Bytes payload)
{
    if (picture->payload.size && payload_cost(encoding, payload.size) >=
                                     payload_cost(picture->encoding, picture->payload.size))
        return;
    picture->encoding = encoding;
    buffer_free(&picture->payload);
    buffer_add(&picture->payload, payload);
}

void plane_offer(Plane *plane, const Packing *packing)
{
    if (plane->packing.stream.size && indexed_cost(packing) >= indexed_cost(&plane->packing))
        return;
    buffer_free(&plane->packing.stream);
    plane->packing = *packing;
    plane->packing.stream = (Buffer){};
    buffer_add(&plane->packing.stream, buffer_bytes(&packing->stream));
}

void slot_palette(const SpriteSlot *slot, uint32_t colors[MOST_COLORS])
{
    const Artwork *picture = slot->picture;
    memcpy(colors, picture->palette.data, picture->palette.size);
    if (!picture->has_swaps)
        return;
    uint32_t sent[MOST_COLORS] = {};
    PalettePayload parts;
    if (sprite_read_palette(&slot->sprite->definition, &parts))
        memcpy(sent, parts.palette.data, parts.palette.size);
    for (size_t i = 0; i < picture->plane->colors; i++)
        colors[i] = sent[colors[i]];
}

void plane_free(Plane *plane)
{
    buffer_free(&plane->indices);
    buffer_free(&plane->packing.stream);
    free(plane->members.items);
    free(plane);
}

void job_free(Job *job)
{
    FOR_EACH (picture, job->pictures) {
        buffer_free(&(*picture)->palette);
        buffer_free(&(*picture)->payload);
        free(*picture);
    }
    FOR_EACH (plane, job->planes)
        plane_free(*plane);
    free(job->slots.items);
    free(job->pictures.items);
    free(job->planes.items);
}
