#include <stdio.h>
#include <treeline.h>

typedef struct Person {
    char name[16];
    struct Person *mother; /* A need: she exists before her child is created. */
    struct Person *rival;  /* A link: filled in later, so it may form a cycle. */
} Person;

typedef struct Town {
    Person people[8];
    size_t count;
} Town;

static const tl_field person_fields[] = {
    TL_FIELD(Person, name),
    TL_NEED(Person, mother, "Person"),
    TL_LINK(Person, rival, "Person"),
};

static tl_object person_create(tl_call *call, void *user)
{
    Town *town = user;
    if (town->count < TL_COUNT(town->people))
        return tl_object_of(&town->people[town->count++]);
    tl_call_fail(call, "the town is full");
    return 0;
}

int main(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Person, person_fields), .create = person_create});

    Person eve = {.name = "Eve"};
    Person ada = {.name = "Ada", .mother = &eve, .rival = &eve};
    eve.rival = &ada;
    tl_saver *saver =
        tl_saver_open("hello.tl", classes, NULL, &(tl_save_options){.automatic_ids = true});
    tl_saver_add_tree(saver, "Person", &ada); /* Any order will do. */
    tl_saver_add_tree(saver, "Person", &eve);

    Town town = {0};
    tl_error error;
    bool ok = tl_saver_commit(saver, &error) && tl_load("hello.tl", classes, &town, NULL, &error);
    tl_registry_destroy(classes);
    puts(ok ? town.people[1].mother->name : error.message); /* Eve */
    return ok && town.people[0].rival == &town.people[1] ? 0 : 1;
}
