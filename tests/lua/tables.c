/* treeline::lua: one field at a time. */
#include "lua/game.h"
#include "support/random.h"

#include <stdio.h>

static void values_keep_their_type_and_bits(void **state)
{
    round_trip(
        *state,
        "t = {1, 1.0, -1 / math.huge, 0/0, 1/0, math.mininteger or -2^53, math.maxinteger or 2^63,"
        "     true, false, '', 'h\\195\\169', '\\0\\255\\192'}",
        "assert(#t == 12)\n"
        "local kind = math.type or type\n"
        "for i, v in ipairs(old) do\n"
        "  assert(type(t[i]) == type(v) and kind(t[i]) == kind(v))\n"
        "  assert(t[i] == v or t[i] ~= t[i] and v ~= v)\n"
        "  if string.pack and kind(v) == 'float' then assert(('d'):pack(v) == ('d'):pack(t[i])) "
        "end\n"
        "end assert(1 / t[3] < 0)");
}

static void keys_may_be_of_every_type_and_arrays_may_have_holes(void **state)
{
    round_trip(*state,
               "local k = {}\n"
               "t = {[true] = 1, [false] = 2, [0] = 3, [-1] = 4, [0.5] = 5, ['\\255'] = 6, [k] = 7,"
               "     [a] = b, [b] = k, k = k, holes = {1, nil, 3}, far = {[2] = 2}}",
               "assert(t[true] == 1 and t[false] == 2 and t[0] == 3 and t[-1] == 4)\n"
               "assert(t[0.5] == 5 and t['\\255'] == 6 and t[t.k] == 7 and t[a] == b)\n"
               "assert(t[b] == t.k and t.holes[2] == nil and t.holes[3] == 3 and t.far[2] == 2)");
}

static void deep_tables_need_no_stack_and_no_nesting(void **state)
{
    rig *r = *state;
    static const tl_limits shallow = {.nesting = 8};
    r->save.limits = r->load.limits = &shallow;
    round_trip(r, "t = {} for i = 1, 100000 do t = {t} end",
               "local n = 0 while t[1] do t, n = t[1], n + 1 end assert(n == 100000)");
}

static void equal_tables_give_equal_bytes_however_they_were_built(void **state)
{
    rig *r = *state;
    run("function build(from, to, step)\n"
        "  local t, all = {set = {}, deep = {{}}}, {}\n"
        "  for i = from, to, step do\n"
        "    all[i] = {i}\n"
        "    t['k' .. i], t[i * 7], t[i + 0.5], t[-i - 0.5], t.set[all[i]] = i, i, i, i, {i}\n"
        "  end\n"
        "  t.deep[1].all, t[a], t[b] = all, 1, 2\n"
        "  return t\n"
        "end");
    assert_ok(save(r, "t = build(1, 200, 1)"), &r->error);
    tl_buffer first = r->file;
    r->file = (tl_buffer){0};
    assert_ok(save(r, "t = build(200, 1, -1)"), &r->error);
    assert_int_equal(r->file.size, first.size);
    assert_memory_equal(r->file.data, first.data, first.size);
    tl_buffer_release(&first);
}

static void what_cannot_be_saved_is_named_by_its_key_path(void **state)
{
    rig *r = *state;
    static const char *const cases[][2] = {
        {"t = {quests = {{}, {on_done = print}}}", "t.quests[2].on_done is a function"},
        {"t = {['two words'] = {[true] = coroutine.create(function() end)}}",
         "t[\"two words\"][true] is a thread"},
        {"t = {[1.5] = {['\\n\\255'] = io.stdout}}", "t[1.5][\"\\x0a\\xff\"] is a userdata"},
        {"t = {x = {[print] = 1}}", "t.x has a function as a key"},
        {"t = {[{print}] = 1}", "t[<table>][1] is a function"},
        {"t = {x = setmetatable({}, {})}", "t.x has a metatable"},
        {"t = {f = print} for i = 1, 1000 do t = {n = t} end", "t[...].n.n"},
        {"t = 5", "a number, not to a table"},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        assert_save_fails(r, save(r, cases[i][0]), TL_ERR_TYPE, "Owner", cases[i][1]);
        assert_string_equal(r->error.field, "t");
    }
}

static void listed_metatables_are_saved_by_name_and_never_run(void **state)
{
    rig *r = *state;
    game.options.metatables =
        refer_to("Bag = {__index = error, __newindex = error, __pairs = error, __len = error}\n"
                 "return {Bag = Bag, Sack = Bag}");

    round_trip(r, "t = {setmetatable({1, owner = a}, Bag)}",
               "assert(getmetatable(t[1]) == Bag and t[1][1] == 1 and t[1].owner == a)");
    game.options.metatables = 0;
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_UNKNOWN, "Owner", "\"Bag\"");
}

static void permanents_are_saved_by_name(void **state)
{
    rig *r = *state;
    static const char start[] = "Class, greet = {new = print}, function() end\n"
                                "return {greet = greet, Class = Class, out = io.stdout, three = 3}";
    game.options.permanents = refer_to(start);
    assert_ok(
        save(r, "t = setmetatable({greet, io.stdout, 3, [greet] = Class, [Class] = 1}, Class)"),
        &r->error);
    game.options.permanents = refer_to(start);
    assert_ok(load(r), &r->error);
    check("assert(t[1] == greet and t[1] ~= old[1] and t[2] == io.stdout and t[3] == 3)\n"
          "assert(t[greet] == Class and t[Class] == 1 and getmetatable(t) == Class)");
    assert_ok(save(r, "t = Class"), &r->error);
    game.options.permanents = refer_to(start);
    assert_ok(load(r), &r->error);
    check("assert(t == Class)");
    game.options.permanents = 0;
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_UNKNOWN, "Owner", "permanents has no \"Class\"");
}

static void mistakes_in_the_permanents_are_named(void **state)
{
    rig *r = *state;
    game.options.permanents = refer_to("return {[print] = 'print'}");
    assert_save_fails(r, save(r, "t = {}"), TL_ERR_USAGE, "{name = value}");
    game.options.permanents = refer_to("return {say = print, kind = type}");
    assert_ok(save(r, "t = {on_use = print, [print] = 1, [type] = 2}"), &r->error);
    game.options.permanents = refer_to("return {kind = type}");
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_UNKNOWN, "no \"say\", at the key .on_use");
    game.options.permanents = refer_to("return {say = type, kind = type}");
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_DUPLICATE, "two keys");
}

static int make_vector(lua_State *state)
{
    double values[] = {lua_tonumber(state, -2), lua_tonumber(state, -1)};
    memcpy(lua_newuserdata(state, sizeof values), values, sizeof values);
    luaL_newmetatable(state, "Vector");
    lua_setmetatable(state, -2);
    return 1;
}

static const char *save_vector(lua_State *state, int index, void *as_table)
{
    luaL_newmetatable(state, "Vector");
    if (!lua_getmetatable(state, index) || !lua_rawequal(state, -1, -2))
        return NULL;
    lua_pop(state, 2);
    for (int i = 0; i < 2; i++)
        lua_pushnumber(state, ((const double *)lua_touserdata(state, index))[i]);
    if (as_table)
        lua_newtable(state);
    return "Vector";
}

static bool load_vector(lua_State *state, const char *type, int count, void *refuses)
{
    return !refuses && strcmp(type, "Vector") == 0 && count == 2 && make_vector(state);
}

static void userdata_go_through_the_hooks_and_stay_shared(void **state)
{
    rig *r = *state;
    lua_register(game.state, "vector", make_vector);
    game.options.save_userdata = save_vector;
    assert_save_fails(r, save(r, "t = {}"), TL_ERR_USAGE, "load_userdata");
    game.options.load_userdata = load_vector;
    round_trip(r, "local v = vector(1.5, -2) t = {v, v, vector(1.5, -2), [v] = a}",
               "assert(t[1] == t[2] and t[1] ~= t[3] and t[t[1]] == a) v = t[3]");
    lua_getglobal(game.state, "v");
    assert_memory_equal(lua_touserdata(game.state, -1), ((double[]){1.5, -2}), 2 * sizeof(double));
    lua_pop(game.state, 1);
    game.options.user = &game;
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_UNKNOWN, "Owner", "the type \"Vector\"");
    assert_save_fails(r, save(r, "t = {at = vector(0, 0)}"), TL_ERR_TYPE, "t.at must be given");
    assert_save_fails(r, save(r, "t = {log = {io.stdout}}"), TL_ERR_TYPE, "t.log[1] is a userdata");
}

static void an_integer_is_never_rounded(void **state)
{
    rig *r = *state;
    tl_put_cbor(tl_put_key(rig_node(r, "Owner", 0, 0), "t"), "\x81\x81\x1b\x7f\0\0\0\0\0\0\1", 11);
    if (LUA_VERSION_NUM >= 503) {
        assert_ok(load(r), &r->error);
        check("assert(t[1] % 2 == 1)");
    } else {
        assert_false(load(r));
        assert_error(&r->error, TL_ERR_RANGE, "Owner", "would round");
    }
}

static void no_table_leaves_the_field_out(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = nil"), &r->error);
    assert_string_equal(rig_outline(r, true), "Owner() Npc#1() Npc#2()");
    game.table = 77;
    assert_ok(load(r), &r->error);
    assert_int_equal(game.table, 77);
}

static void an_entity_that_is_not_saved_is_an_error_unless_weak(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = {x = a, y = b, [b] = a, [a] = 1}"), &r->error);
    assert_save_fails(r, save_table(r, 1), TL_ERR_MISSING, "Owner", "t");
    game.options.weak = r->load.delay_links = true;
    assert_ok(save_table(r, 1), &r->error);
    assert_ok(load(r), &r->error);
    check("assert(t.x == a and t.y == nil and t[b] == nil and t[a] == 1)");
}

/* Scripts hold entities as tables with an `npc` index, which the global `proxy` makes. */
static bool proxy_to_entity(lua_State *state, int index, void *user, tl_object *entity)
{
    (void)user;
    bool found =
        lua_istable(state, index) && (lua_getfield(state, index, "npc"), lua_isnumber(state, -1));
    if (found)
        *entity = tl_object_of(&game.npcs[lua_tointeger(state, -1)]);
    return found;
}

static void push_proxy(lua_State *state, void *user, tl_object entity)
{
    (void)user;
    lua_getglobal(state, "proxy");
    lua_pushinteger(state, (int *)tl_pointer(entity) - game.npcs);
    lua_call(state, 1, 1);
}

static uint64_t backwards(void *user, tl_object entity)
{
    (void)user;
    return ~entity;
}

static void the_engine_says_what_an_entity_is_and_may_raise_errors(void **state)
{
    rig *r = *state;
    game.options.to_entity = proxy_to_entity;
    assert_save_fails(r, save(r, "t = {}"), TL_ERR_USAGE, "push_entity");
    game.options.push_entity = push_proxy;
    game.options.handles = true;
    round_trip(r, "function proxy(n) return {npc = n, fresh = true} end t = {{npc = 1}}",
               "assert(t[1].npc == 1 and t[1].fresh)");
    run("function proxy() error('no proxies today') end");
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_CALLBACK, "no proxies today");
    run("function proxy() error({}) end");
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_CALLBACK, "Lua raised");
    assert_save_fails(r, save(r, "t = {setmetatable({}, {__index = function() error('boo') end})}"),
                      TL_ERR_CALLBACK, "boo");
}

static void entity_keys_follow_the_engines_order(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = {[a] = 1, [b] = 2}"), &r->error);
    assert_string_equal(rig_outline(r, false), "Owner Npc#1 Npc#2");
    game.options.entity_order = backwards;
    assert_ok(save_table(r, 2), &r->error);
    assert_string_equal(rig_outline(r, false), "Owner Npc#2 Npc#1");
}

static void running_out_of_lua_memory_is_an_error_at_every_point(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = {x = {a, 'text'}, [b] = {[{}] = 1}}"), &r->error);
    for (int loading = 0; loading <= 1; loading++) {
        size_t allowed = 0;
        for (bool ok = false; !ok; allowed++) {
            game.allocations_left = allowed;
            ok = loading ? load(r) : save_table(r, 2);
            game.allocations_left = SIZE_MAX;
            assert_status(r->error.status, ok ? TL_OK : TL_ERR_MEMORY);
        }
        assert_true(allowed > 10);
    }
    check("assert(t.x[1] == a and next(t[b]))");
}

#define CBOR(bytes) bytes, sizeof(bytes) - 1

static void a_field_that_is_no_lua_table_is_an_error(void **state)
{
    rig *r = *state;
    static const struct {
        const char *cbor;
        size_t size;
        tl_status status;
    } cases[] = {
        {CBOR("\x01"), TL_ERR_TYPE},                      /* 1 */
        {CBOR("\x80"), TL_ERR_RANGE},                     /* [] */
        {CBOR("\x81\x01"), TL_ERR_TYPE},                  /* [1] */
        {CBOR("\x81\x81\x81\x01"), TL_ERR_RANGE},         /* [[[1]]] */
        {CBOR("\x81\x81\x81\x20"), TL_ERR_RANGE},         /* [[[-1]]] */
        {CBOR("\x81\x81\x80"), TL_ERR_TYPE},              /* [[[]]] */
        {CBOR("\x81\x81\xa0"), TL_ERR_TYPE},              /* [[{}]] */
        {CBOR("\x81\xa1\xf9\x7e\x00\x01"), TL_ERR_RANGE}, /* [{NaN: 1}] */
        {CBOR("\x81\xa1\xf6\x01"), TL_ERR_TYPE},          /* [{null: 1}] */
        {CBOR("\x81\x81\x1b\xff\0\0\0\0\0\0\0"), TL_ERR_RANGE},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_put_cbor(tl_put_key(rig_node(r, "Owner", 0, 0), "t"), cases[i].cbor, cases[i].size);
        assert_false(load(r));
        assert_error(&r->error, cases[i].status, "Owner", ".t");
        assert_int_equal(game.table, 0);
    }
}

static void put_random(tl_out *out, rng *random, int depth)
{
    uint64_t choice = depth < 2 && rng_chance(random, 95) ? (uint64_t)depth * rng_below(random, 2)
                                                          : rng_below(random, 12);
    uint64_t small = rng_below(random, 4);
    if (choice <= 1 && depth < 4) {
        (choice == 0 ? tl_put_begin_list : tl_put_begin_map)(out);
        for (uint64_t i = 0; i < small << choice; i++)
            put_random(out, random, depth + 1);
        tl_put_end(out);
    } else if (choice == 2) {
        tl_put_null(out);
    } else if (choice == 3) {
        tl_put_float_bits(out, TL_TYPE_F64, rng_next(random) | (small ? 0 : 0x7ffULL << 52));
    } else if (choice <= 6) {
        tl_put_reference(out, (tl_type)(TL_TYPE_LINK + rng_below(random, 2)), small);
    } else {
        tl_put_uint(out, small);
    }
}

static void random_fields_load_or_fail_cleanly(void **state)
{
    rig *r = *state;
    rng random = rng_from_seed(7);
    int loaded = 0;
    for (int round = 0; round < 1000; round++) {
        rig_node(r, "Npc", 0, 1);
        put_random(tl_put_key(rig_node(r, "Owner", 0, 3), "t"), &random, 0);
        rig_node(r, "Npc", 0, 2);
        if (load(r)) {
            loaded++;
            assert_ok(save_table(r, 2), &r->error);
        }
        assert_int_equal(lua_gettop(game.state), 0);
    }
    assert_true(loaded > 100 && loaded < 900);
}

static void an_entity_is_an_error_in_a_game_that_has_none(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = {a}"), &r->error);
    game.options.entity_class = NULL;
    assert_false(load(r));
    assert_error(&r->error, TL_ERR_TYPE, "Owner", "entity_class");
    assert_save_fails(r, save_table(r, 2), TL_ERR_TYPE, "t[1] is a userdata");
}

static bool save_with_options(rig *r, const tl_lua_options *options)
{
    game.lua = tl_lua_create(game.state, options);
    bool saved = SAVE(r, "Owner", &game);
    tl_lua_destroy(game.lua);
    return saved;
}

static void options_of_a_later_release_are_taken_until_one_is_set(void **state)
{
    rig *r = *state;
    struct {
        tl_lua_options known;
        uint64_t later[32];
    } options = {.known = {.struct_size = sizeof options}};
    assert_ok(save_with_options(r, &options.known), &r->error);
    options.later[31] = 1;
    assert_save_fails(r, save_with_options(r, &options.known), TL_ERR_VERSION, "later release");
    options.known.struct_size = sizeof(void *);
    assert_save_fails(r, save_with_options(r, &options.known), TL_ERR_USAGE, "struct_size");
}

static void the_null_pointer_is_a_value_and_a_key(void **state)
{
    lua_pushlightuserdata(game.state, NULL);
    lua_setglobal(game.state, "null");
    for (int with_entities = 0; with_entities < 2; with_entities++) {
        game.options.entity_class = with_entities ? "Npc" : NULL;
        round_trip(*state, "t = {'axe', null, 'rope', [null] = null}",
                   "assert(t[2] == null and t[3] == 'rope' and t[null] == null)");
    }
}

static bool allocating_to_entity(lua_State *state, int index, void *user, tl_object *entity)
{
    (void)index, (void)user, (void)entity;
    lua_gc(state, LUA_GCCOLLECT, 0);
    return false;
}

static void a_finalizer_that_adds_keys_costs_none(void **state)
{
    game.options.to_entity = allocating_to_entity;
    game.options.push_entity = push_proxy;
    round_trip(
        *state,
        "t = {} for i = 1, 64 do t[{}] = i end collectgarbage('stop')\n"
        "local meta = newproxy and getmetatable(newproxy(true)) or {}\n"
        "meta.__gc = function() for i = 1, 99 do t['k' .. i] = 0 end end\n"
        "if not newproxy then setmetatable({}, meta) end",
        "local sum = 0 for _, v in pairs(t) do sum = sum + v end assert(sum == 64 * 65 / 2)");
}

static int create_and_yield(lua_State *state)
{
    game.lua = tl_lua_create(state, &game.options);
    return lua_yield(state, 0);
}

static void a_coroutine_may_make_the_handle_and_be_collected(void **state)
{
    rig *r = *state;
    assert_ok(save(r, "t = {x = a}"), &r->error);
    lua_register(game.state, "create", create_and_yield);
    run("coroutine.wrap(function() create() end)() collectgarbage()");
    game.npc_count = 0;
    assert_loads(r);
    tl_lua_destroy(game.lua);
    check("assert(t.x == a)");
}

static void count_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)cause;
    rig_log(user, loss == TL_LOSS_LINK ? "link" : "other");
}

/* Loads a file in which the second Npc is a Dragon, or saves one. */
static void describe(rig *r, bool with_dragons)
{
    rig_new_release(r);
    ADD(r, .name = "Owner", .visit = owner_visit);
    ADD(r, .name = "Npc", .referable = true, .create = npc_create);
    if (with_dragons)
        ADD(r, .name = "Dragon", .base = "Npc");
    else
        r->save.kept = r->load.kept = tl_kept_create(NULL);
    r->load.unknown_classes = with_dragons ? TL_UNKNOWN_REFUSE : TL_UNKNOWN_KEEP;
    r->save.on_loss = count_loss;
}

/* Runs `script` in a game without dragons, and returns what its save reported. */
static const char *play_without_dragons(rig *r, const char *table, const char *script, size_t npcs)
{
    static char reported[64];
    describe(r, true);
    run(table);
    lua_getglobal(game.state, "t");
    game.table = luaL_ref(game.state, LUA_REGISTRYINDEX);
    game.lua = tl_lua_create(game.state, &game.options);
    tl_saver *saver = rig_saver(r);
    tl_saver_add_tree(saver, "Npc", &game.npcs[0]);
    tl_saver_add_tree(saver, "Dragon", &game.npcs[1]);
    tl_saver_add_tree(saver, "Owner", &game);
    tl_lua_destroy(game.lua);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);

    describe(r, false);
    assert_ok(load(r), &r->error);
    check(script);
    if (npcs == 0)
        tl_kept_forget(r->load.kept, "Npc", tl_object_of(&game.npcs[0]));
    assert_ok(save_table(r, npcs), &r->error);
    (void)snprintf(reported, sizeof reported, "%.63s", r->log);
    describe(r, true);
    assert_ok(load(r), &r->error);
    /* The dragon has kept its place among the roots, behind the owner. */
    run("dragon, npc = a, b");
    return reported;
}

static void pairs_that_link_to_kept_entities_return(void **state)
{
    assert_string_equal(
        play_without_dragons(*state, "t = {pet = b, party = {a, b, 3}, [b] = {rival = a}, [a] = b}",
                             "assert(not t.pet and not t[a] and not t.party[2])\n"
                             "t.moved, t.party, t.aaa = t.party, nil, {{}}",
                             1),
        "");
    check("assert(t.pet == dragon and t.moved[2] == dragon and t.moved[1] == npc)\n"
          "assert(t[dragon].rival == npc and t[npc] == dragon)");
}

static void such_pairs_return_in_a_table_that_fields_share(void **state)
{
    game.has_twin = true;
    pairs_that_link_to_kept_entities_return(state);
}

static void hidden_pairs_give_way_to_scripts_and_hold_no_dead_entity(void **state)
{
    assert_string_equal(
        play_without_dragons(*state, "t = {pet = b, gone = {b}, [b] = {rival = a, n = 1}, [a] = b}",
                             "t.pet, t.gone = 5, nil", 0),
        "link link link ");
    check("assert(t.pet == 5 and t[dragon].n == 1 and not t[dragon].rival and not t[npc])");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LUA_TEST(values_keep_their_type_and_bits),
        LUA_TEST(the_null_pointer_is_a_value_and_a_key),
        LUA_TEST(a_finalizer_that_adds_keys_costs_none),
        LUA_TEST(a_coroutine_may_make_the_handle_and_be_collected),
        LUA_TEST(pairs_that_link_to_kept_entities_return),
        LUA_TEST(such_pairs_return_in_a_table_that_fields_share),
        LUA_TEST(hidden_pairs_give_way_to_scripts_and_hold_no_dead_entity),
        LUA_TEST(keys_may_be_of_every_type_and_arrays_may_have_holes),
        LUA_TEST(deep_tables_need_no_stack_and_no_nesting),
        LUA_TEST(equal_tables_give_equal_bytes_however_they_were_built),
        LUA_TEST(what_cannot_be_saved_is_named_by_its_key_path),
        LUA_TEST(listed_metatables_are_saved_by_name_and_never_run),
        LUA_TEST(no_table_leaves_the_field_out),
        LUA_TEST(permanents_are_saved_by_name),
        LUA_TEST(mistakes_in_the_permanents_are_named),
        LUA_TEST(userdata_go_through_the_hooks_and_stay_shared),
        LUA_TEST(an_integer_is_never_rounded),
        LUA_TEST(an_entity_that_is_not_saved_is_an_error_unless_weak),
        LUA_TEST(the_engine_says_what_an_entity_is_and_may_raise_errors),
        LUA_TEST(entity_keys_follow_the_engines_order),
        LUA_TEST(running_out_of_lua_memory_is_an_error_at_every_point),
        LUA_TEST(a_field_that_is_no_lua_table_is_an_error),
        LUA_TEST(random_fields_load_or_fail_cleanly),
        LUA_TEST(an_entity_is_an_error_in_a_game_that_has_none),
        LUA_TEST(options_of_a_later_release_are_taken_until_one_is_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
