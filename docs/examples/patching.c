/* Patching by name. A save stores only that a plant is a "Tree"; what a tree looks like is in the
 * catalog. Ship a patch to the catalog, and old saves get the new resources. */
#include "example.h"

#include <treeline/catalog.h>

typedef struct Prop {
    uint64_t mesh, texture; /* Resource hashes. */
} Prop;

typedef struct Plant {
    const Prop *prop;
    float height;
} Plant;

typedef struct Garden {
    Plant plants[4];
    size_t count;
} Garden;

static const tl_field prop_fields[] = {TL_FIELD(Prop, mesh), TL_FIELD(Prop, texture)};
static const tl_field plant_fields[] = {TL_CATALOG(Plant, prop, "props"), TL_FIELD(Plant, height)};

static tl_object plant_create(tl_call *call, void *user)
{
    Garden *garden = user;
    if (garden->count < TL_COUNT(garden->plants))
        return tl_object_of(&garden->plants[garden->count++]);
    tl_call_fail(call, "the garden is full");
    return 0;
}

/* Reads the catalog's files in order; the list ends with null. */
static tl_entries *read_props(const char *const *paths)
{
    tl_entries *props = tl_entries_create(&(tl_class){TL_CLASS(Prop, prop_fields)}, NULL);
    tl_error error;
    for (; *paths; paths++)
        or_exit(tl_entries_add(props, *paths, &error), &error);
    return props;
}

static tl_registry *describe_classes(tl_entries *props, tl_missing missing)
{
    tl_catalog catalog = {.name = "props", .missing = missing, .fallback = "Placeholder"};
    tl_entries_fill_catalog(props, &catalog);
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add_catalog(classes, &catalog);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Plant, plant_fields), .create = plant_create});
    return classes;
}

/* A game would make these files with `treeline pack`. A hash of zero is left out here. */
typedef struct Line {
    const char *name, *was;
    Prop prop;
} Line;

static void ship(const char *path, const Line *lines)
{
    tl_writer *writer = tl_writer_open(path, NULL);
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Prop"});
    for (const Line *line = lines; line->name; line++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, NULL);
        tl_put_string(tl_put_key(out, "name"), line->name);
        if (line->was)
            tl_put_string(tl_put_key(out, "was"), line->was);
        if (line->prop.mesh)
            tl_put_uint(tl_put_key(out, "mesh"), line->prop.mesh);
        tl_put_uint(tl_put_key(out, "texture"), line->prop.texture);
        tl_writer_end_node(writer);
    }
    tl_error error;
    or_exit(tl_writer_commit(writer, &error), &error);
}

static void play_before_the_patch(void)
{
    ship("base.tl", (Line[]){{"Tree", NULL, {0xa1, 0xb1}}, {"Placeholder", NULL, {1, 1}}, {0}});
    ship("winter.tl", (Line[]){{"Holly", NULL, {0xa2, 0xb2}}, {0}});
    tl_entries *props = read_props((const char *[]){"base.tl", "winter.tl", NULL});
    tl_registry *classes = describe_classes(props, TL_MISSING_REFUSE);

    tl_saver *saver = tl_saver_open("garden.tl", classes, NULL, NULL);
    tl_saver_add_tree(saver, "Plant", &(Plant){tl_entries_find(props, "Tree"), 12});
    tl_saver_add_tree(saver, "Plant", &(Plant){tl_entries_find(props, "Holly"), 2});
    tl_error error;
    or_exit(tl_saver_commit(saver, &error), &error);
    tl_registry_destroy(classes);
    tl_entries_destroy(props);
}

int main(void)
{
    play_before_the_patch();

    /* The patch renames the tree and gives it a new texture. Winter is over, and its file gone. */
    ship("patch.tl", (Line[]){{"Oak", .was = "Tree", {.texture = 0xb7}}, {0}});
    tl_entries *props = read_props((const char *[]){"base.tl", "patch.tl", NULL});
    tl_registry *classes = describe_classes(props, TL_MISSING_FALLBACK);

    Garden garden = {0};
    tl_error error;
    or_exit(tl_load("garden.tl", classes, &garden, NULL, &error), &error);
    const Plant *oak = &garden.plants[0];
    EXPECT(oak->prop == tl_entries_find(props, "Oak") && oak->height == 12);
    EXPECT(oak->prop->mesh == 0xa1 && oak->prop->texture == 0xb7);
    EXPECT(garden.plants[1].prop == tl_entries_find(props, "Placeholder"));
    tl_registry_destroy(classes);
    tl_entries_destroy(props);
    return 0;
}
