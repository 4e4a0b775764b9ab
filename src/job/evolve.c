#include "job/evolve.h"

#include <stdio.h>

#include "column/cast.h"

#define REBUILD_CURE "remove the table from the warehouse, or choose another, to copy it anew"

enum { MAX_DECIMAL_DIGITS = 38 };

typedef struct {
    const silt_target *target;
    const silt_schema *schema;
    const silt_stream *stream;
    bool restarts;
    ssize_t *homes; /* for each column of the stream, its field in the table, or -1 */
    silt_evolution *plan;
} planner;

void silt_evolution_clear(silt_evolution *evolution) {
    SILT_VEC_CLEAR(&evolution->steps);
    silt_arena_clear(&evolution->arena);
}

ssize_t silt_evolution_find(const silt_type *row, const char *name) {
    ssize_t found = silt_type_find_field(row, name);
    for (size_t i = 0; found < 0 && i < row->field_count; i++) {
        if (strcasecmp(row->fields[i].name, name) == 0) found = (ssize_t)i;
    }
    return found;
}

static ssize_t column_at_home(const planner *self, size_t field) {
    for (size_t i = 0; i < self->stream->row->field_count; i++) {
        if (self->homes[i] == (ssize_t)field) return (ssize_t)i;
    }
    return -1;
}

static bool is_fixed(const silt_schema *schema, const char *name) {
    return silt_strings_find(&schema->primary_keys, name) >= 0 ||
           silt_strings_find(&schema->partition_keys, name) >= 0;
}

static void find_homes(planner *self) {
    const silt_stream *stream = self->stream;
    const silt_type *row = self->schema->row;
    bool follows_renames = self->target->mirrors && stream->former_names.count;
    for (size_t i = 0; i < stream->row->field_count; i++) {
        const char *name =
            follows_renames ? stream->former_names.items[i] : stream->row->fields[i].name;
        self->homes[i] = silt_evolution_find(row, name);
    }
    /* A restart does not tell of renames, but the key's columns are known by their order. */
    const silt_strings *keys = &self->schema->primary_keys;
    if (!self->target->mirrors || !self->restarts || keys->count != stream->key.count) return;
    for (size_t i = 0; i < keys->count; i++) {
        ssize_t column = silt_type_find_field(stream->row, stream->key.items[i]);
        ssize_t field = silt_type_find_field(row, keys->items[i]);
        if (self->homes[column] < 0 && column_at_home(self, (size_t)field) < 0) {
            self->homes[column] = field;
        }
    }
}

/* Rows that the source tells apart must not share a key in the table. */
static silt_status check_key(const planner *self, silt_error *err) {
    const silt_stream *stream = self->stream;
    const silt_schema *schema = self->schema;
    bool fits = !self->target->mirrors || stream->key.count == schema->primary_keys.count;
    SILT_EACH(name, &schema->primary_keys) {
        fits &= column_at_home(self, (size_t)silt_type_find_field(schema->row, *name)) >= 0;
    }
    SILT_EACH(name, &stream->key) {
        ssize_t home = self->homes[silt_type_find_field(stream->row, *name)];
        fits &= self->target->primary_keys.count ||
                (home >= 0 &&
                 silt_strings_find(&schema->primary_keys, schema->row->fields[home].name) >= 0);
    }
    if (fits) return SILT_OK;
    SILT_LOCAL(silt_buf) ours = {0};
    SILT_LOCAL(silt_buf) theirs = {0};
    silt_strings_join(&schema->primary_keys, ", ", &ours);
    silt_strings_join(&stream->key, ", ", &theirs);
    return silt_fail_cure(err, SILT_EUNSUPPORTED, REBUILD_CURE,
                          "its primary key is (%s), which cannot change, and the source's is (%s)",
                          silt_buf_text(&ours), silt_buf_text(&theirs));
}

/* A type that holds the values of both, or NULL. It is nullable. */
static const silt_type *common_type(const silt_type *ours, const silt_type *theirs) {
    ours = silt_type_with_nullable(ours, true);
    theirs = silt_type_with_nullable(theirs, true);
    if (silt_type_widens_to(theirs, ours)) return ours;
    /* Never a longer CHAR or BINARY: every reader would pad the values that are stored. */
    int32_t length = SILT_MAX(ours->precision, theirs->precision);
    if (silt_type_is_text(ours) && silt_type_is_text(theirs)) {
        return silt_type_sized(SILT_VARCHAR, length);
    }
    if (silt_type_is_binary(ours) && silt_type_is_binary(theirs)) {
        return silt_type_sized(SILT_VARBINARY, length);
    }
    if (silt_stream_type_grows_to(ours, theirs)) return theirs;
    if (ours->kind != SILT_DECIMAL || theirs->kind != SILT_DECIMAL) return NULL;
    int32_t scale = SILT_MAX(ours->scale, theirs->scale);
    int32_t digits =
        scale + SILT_MAX(ours->precision - ours->scale, theirs->precision - theirs->scale);
    return digits <= MAX_DECIMAL_DIGITS ? silt_type_decimal(digits, scale) : NULL;
}

static void add_step(planner *self, silt_alteration step) {
    SILT_PUSH(&self->plan->steps, step);
}

static silt_status plan_type(planner *self, size_t column, silt_error *err) {
    const silt_field *ours = &self->schema->row->fields[self->homes[column]];
    const silt_type *theirs = self->stream->row->fields[column].type;
    const silt_type *type = common_type(ours->type, theirs);
    bool fixed = is_fixed(self->schema, ours->name);
    if (type)
        type = silt_type_with_nullable(type, ours->type->nullable || (theirs->nullable && !fixed));
    if (type == ours->type) return SILT_OK;
    if (type && !fixed) {
        add_step(self, (silt_alteration){SILT_RETYPE_COLUMN, ours->name, .type = type});
        return SILT_OK;
    }
    if (!fixed && self->target->mirrors && self->restarts) {
        self->homes[column] = -1;
        return SILT_OK;
    }
    return silt_fail_cure(err, SILT_EUNSUPPORTED, REBUILD_CURE,
                          "its %scolumn '%s' is %s, and cannot change to the source's %s",
                          fixed ? "key " : "", ours->name, silt_type_name(ours->type),
                          silt_type_name(theirs));
}

static void plan_leftovers(planner *self) {
    const silt_type *row = self->schema->row;
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (column_at_home(self, i) >= 0) continue;
        if (self->target->mirrors) {
            add_step(self, (silt_alteration){SILT_DROP_COLUMN, .name = field->name});
        } else if (!field->type->nullable) {
            add_step(self, (silt_alteration){SILT_RETYPE_COLUMN, field->name,
                                             .type = silt_type_with_nullable(field->type, true)});
        }
    }
}

/* Names may be exchanged, so a column whose new name is in use waits under another. */
static void plan_renames(planner *self) {
    const silt_type *ours = self->schema->row, *theirs = self->stream->row;
    SILT_AUTO_VEC SILT_VEC(silt_alteration) later = {0};
    for (size_t i = 0; i < theirs->field_count; i++) {
        if (self->homes[i] < 0) continue;
        const char *old = ours->fields[self->homes[i]].name, *new = theirs->fields[i].name;
        if (strcmp(old, new) == 0) continue;
        if (silt_evolution_find(ours, new) >= 0) {
            enum { NAME_SIZE = 48 };
            char *waiting = SILT_ARENA_NEW(&self->plan->arena, char, NAME_SIZE);
            snprintf(waiting, NAME_SIZE, "_silt_renamed_%zu", i);
            SILT_PUSH(&later, (silt_alteration){SILT_RENAME_COLUMN, waiting, .text = new});
            new = waiting;
        }
        add_step(self, (silt_alteration){SILT_RENAME_COLUMN, old, .text = new});
    }
    SILT_EACH(step, &later) add_step(self, *step);
}

/* Older rows have no value in a new column, so it is nullable whatever the source says. */
static void plan_additions_and_order(planner *self) {
    const silt_type *theirs = self->stream->row;
    bool mirrors = self->target->mirrors;
    ssize_t last_in_place = -1;
    for (size_t i = 0; i < theirs->field_count; i++) {
        const silt_field *field = &theirs->fields[i];
        silt_alteration step = {.name = field->name,
                                .first = mirrors && i == 0,
                                .after = mirrors && i ? field[-1].name : NULL};
        if (self->homes[i] < 0) {
            step.kind = SILT_ADD_COLUMN;
            step.type = silt_type_with_nullable(field->type, true);
            step.text = field->description;
            add_step(self, step);
        } else if (self->homes[i] > last_in_place) {
            last_in_place = self->homes[i];
        } else if (mirrors) {
            step.kind = SILT_MOVE_COLUMN;
            add_step(self, step);
        }
    }
}

silt_status silt_evolution_plan(const silt_target *target, const silt_schema *schema,
                                const silt_stream *stream, bool restarts, silt_evolution *out,
                                silt_error *err) {
    planner self = {target,
                    schema,
                    stream,
                    restarts,
                    SILT_ARENA_NEW(&out->arena, ssize_t, stream->row->field_count),
                    out};
    find_homes(&self);
    SILT_TRY(check_key(&self, err));
    for (size_t i = 0; i < stream->row->field_count; i++) {
        if (self.homes[i] >= 0) SILT_TRY(plan_type(&self, i, err));
    }
    plan_leftovers(&self);
    if (target->mirrors) plan_renames(&self);
    plan_additions_and_order(&self);
    return SILT_OK;
}
