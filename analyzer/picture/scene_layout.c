#include "analyzer/picture/scene_layout.h"

#include <math.h>

enum {
    FLAG_ZOOMABLE = 1,
    FLAG_UI = 2,
    /* Games lay their panels out for a desktop window, which is about this large in UI pixels. */
    UI_WINDOW_WIDTH = 640,
    UI_WINDOW_HEIGHT = 360,
    MOST_UI_ZOOM = 3,
};

typedef enum {
    RANK_MAP,
    RANK_FULL_SCREEN,
    RANK_PANEL,
} Rank;

typedef struct {
    double width, height;
} Extent;

bool layer_is_map(const Layer *layer)
{
    return layer->type == LAYER_MAP || layer->flags & FLAG_ZOOMABLE;
}

static Rank rank_of(const Layer *layer)
{
    if (layer_is_map(layer))
        return RANK_MAP;
    return layer->type == LAYER_FULL_SCREEN ? RANK_FULL_SCREEN : RANK_PANEL;
}

static int by_drawing_order(const void *left, const void *right)
{
    const Layer *a = &((const PlacedLayer *)left)->layer, *b = &((const PlacedLayer *)right)->layer;
    if (rank_of(a) != rank_of(b))
        return ORDER(rank_of(a), rank_of(b));
    return a->type != b->type ? ORDER(a->type, b->type) : ORDER(a->id, b->id);
}

static Extent extent_of(const Layer *layer)
{
    return (Extent){layer->width, layer->height};
}

static Extent cover(Extent a, Extent b)
{
    return (Extent){fmax(a.width, b.width), fmax(a.height, b.height)};
}

static Extent times(Extent extent, double factor)
{
    return (Extent){extent.width * factor, extent.height * factor};
}

static double fit(Extent inner, Extent outer)
{
    return fmin(outer.width / inner.width, outer.height / inner.height);
}

static Extent choose_window(const SceneLayout *layout, double *ui_zoom)
{
    Extent world = {1, 1}, panels = {0, 0};
    for (size_t i = 0; i < layout->count; i++) {
        const Layer *layer = &layout->layers[i].layer;
        if (rank_of(layer) == RANK_PANEL)
            panels = cover(panels, extent_of(layer));
        else if (i == 0 || rank_of(layer) == RANK_FULL_SCREEN)
            world = cover(world, extent_of(layer));
    }
    *ui_zoom = 1;
    if (panels.width == 0)
        return world;
    Extent desktop = cover(panels, (Extent){UI_WINDOW_WIDTH, UI_WINDOW_HEIGHT});
    Extent window = cover(times(world, fmax(1, round(fit(world, desktop)))), desktop);
    *ui_zoom = fmin(MOST_UI_ZOOM, floor(fit(desktop, window)));
    return window;
}

/* `anchor` is a layer type, and gives the share of the spare room that is left of and above it. */
static void place(PlacedLayer *placed, Extent window, Extent size, uint8_t anchor)
{
    static const Extent shares[] = {{.5, .5}, {0, 0},  {1, 0},  {1, 1},  {0, 1},
                                    {.5, 0},  {1, .5}, {0, .5}, {.5, 1}, {.5, .5}};
    Extent share = anchor < COUNT_OF(shares) ? shares[anchor] : (Extent){0, 0};
    placed->x = floor((window.width - size.width * placed->scale) * share.width);
    placed->y = floor((window.height - size.height * placed->scale) * share.height);
}

void scene_lay_out(SceneLayout *layout)
{
    qsort(layout->layers, layout->count, sizeof *layout->layers, by_drawing_order);
    double ui_zoom;
    Extent window = choose_window(layout, &ui_zoom);
    double shrink = fmin(1, fit(window, (Extent){SCENE_MOST_SIDE, SCENE_MOST_SIDE}));
    window = times(window, shrink);
    layout->width = (uint32_t)fmax(1, round(window.width));
    layout->height = (uint32_t)fmax(1, round(window.height));
    for (size_t i = 0; i < layout->count; i++) {
        PlacedLayer *placed = &layout->layers[i];
        const Layer *layer = &placed->layer;
        /* All map layers share the first one's zoom and pan. */
        Extent size = extent_of(layer_is_map(layer) ? &layout->layers[0].layer : layer);
        if (rank_of(layer) == RANK_PANEL)
            placed->scale = shrink * (layer->flags & FLAG_UI ? ui_zoom : 1);
        else
            placed->scale = fit(size, window);
        place(placed, window, size, layer_is_map(layer) ? LAYER_MAP : layer->type);
    }
}
