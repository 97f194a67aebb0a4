#include "passes.h"

#include "require.h"

static tl_object create_pointer(tl_call *call, void *store)
{
    (void)call;
    return tl_object_of(store_take(store));
}

static tl_object create_handle(tl_call *call, void *store)
{
    (void)call;
    store_take(store);
    return ((Store *)store)->count;
}

static void *locate(tl_call *call, void *store, tl_object handle)
{
    (void)call;
    return &((Store *)store)->samples[handle - 1];
}

tl_registry *classes_for(const Case *how, const tl_class *description)
{
    tl_field fields[16];
    size_t count = 0;
    if (how->has_id)
        fields[count++] = (tl_field)TL_ID(Sample, id);
    if (!description->visit)
        fields[count++] = (tl_field)TL_FIELD(Sample, serial);
    require(description->field_count <= TL_COUNT(fields) - count, "a case has too many fields");
    for (size_t i = 0; i < description->field_count; i++)
        fields[count++] = description->fields[i];

    tl_class sample = *description;
    sample.struct_size = sizeof sample;
    sample.name = sample.name ? sample.name : "Sample";
    sample.size = sizeof(Sample);
    sample.fields = count ? fields : NULL;
    sample.field_count = count;
    if (!sample.create)
        sample.create = how->adding == ADD_HANDLES ? create_handle : create_pointer;
    if (how->adding == ADD_HANDLES)
        sample.locate = locate;

    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add(registry, &sample);
    for (size_t i = 0; i < how->base_count; i++)
        tl_registry_add(registry, &how->bases[i]);
    tl_registry_add_catalog(registry, &sample_catalog);
    tl_registry_check(registry, NULL); /* A mistake also fails the first pass. */
    return registry;
}

bool save_samples(const Pass *pass)
{
    const Case *how = pass->how;
    const tl_sink sink = {.buffer = pass->file};
    if (how->write)
        return how->write(pass->store, &sink, pass->error);
    const tl_header header = {.entity_count = how->has_id ? pass->store->count : 0};
    tl_save_options options = how->save;
    options.header = &header;
    options.kept = pass->kept;
    tl_saver *saver = tl_saver_open_sink(&sink, pass->classes, pass->store, &options);
    if (how->adding == ADD_HANDLES) {
        for (size_t i = 0; i < pass->root_count; i++)
            tl_saver_add_handle(saver, "Sample", i + 1);
    } else if (how->adding == ADD_ONE_BY_ONE) {
        for (size_t i = 0; i < pass->root_count; i++)
            tl_saver_add_tree(saver, "Sample", pass->roots[i]);
    } else if (pass->root_count > 0) {
        tl_saver_add_trees(saver, "Sample", pass->roots, pass->root_count);
    }
    return tl_saver_commit(saver, pass->error);
}

bool load_samples(const Pass *pass)
{
    const tl_source source = {.data = pass->file->data, .size = pass->file->size};
    if (pass->how->read)
        return pass->how->read(pass->store, &source, pass->error);
    tl_load_options options = pass->how->load;
    options.kept = pass->kept;
    tl_loader *loader = tl_loader_open_source(&source, pass->classes, pass->store, &options);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE) {
    }
    return tl_loader_close(loader, pass->error);
}

bool counted_pass(PassFunction *function, const Pass *pass)
{
    return function(pass);
}
