#include "job/evolve.h"

#include <stdio.h>

#include "column/cast.h"

#define REBUILD_CURE "remove the table from the warehouse, or choose another, to copy it anew"

enum { MAX_DECIMAL_DIGITS = 38 };

typedef struct {
    const silt_target *target;
    const silt_schema *schema;
    const silt_stream *stream;
    const silt_strings *own_key;
    bool restarts;
    bool has_asked_key;
    bool is_exact;  /* the table has this stream's columns alone */
    ssize_t *homes; /* for each column of the stream, its field in the table, or -1 */
    silt_evolution *plan;
} planner;

void silt_evolution_clear(silt_evolution *evolution) {
    SILT_VEC_CLEAR(&evolution->steps);
    silt_schema_clear(&evolution->rekeyed);
    silt_arena_clear(&evolution->arena);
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
    bool follows_renames = self->is_exact && stream->former_names.count;
    for (size_t i = 0; i < stream->row->field_count; i++) {
        const char *name =
            follows_renames ? stream->former_names.items[i] : stream->row->fields[i].name;
        self->homes[i] = silt_row_find(row, name);
    }
    /* A restart does not tell of renames, but the key's columns are known by their order. */
    const silt_strings *keys = &self->schema->primary_keys;
    if (!self->is_exact || !self->restarts || keys->count != stream->key.count) return;
    for (size_t i = 0; i < keys->count; i++) {
        ssize_t column = silt_type_find_field(stream->row, stream->key.items[i]);
        ssize_t field = silt_type_find_field(row, keys->items[i]);
        bool is_own = silt_starts_with(keys->items[i], "_silt_") ||
                      silt_starts_with(stream->key.items[i], "_silt_");
        if (!is_own && self->homes[column] < 0 && column_at_home(self, (size_t)field) < 0) {
            self->homes[column] = field;
        }
    }
}

static const char *home_of(const planner *self, const char *column) {
    ssize_t home = self->homes[silt_type_find_field(self->stream->row, column)];
    return home < 0 ? NULL : self->schema->row->fields[home].name;
}

static silt_status refuse_key(const planner *self, silt_error *err) {
    SILT_LOCAL(silt_buf) ours = {0};
    SILT_LOCAL(silt_buf) theirs = {0};
    silt_strings_join(&self->schema->primary_keys, ", ", &ours);
    silt_strings_join(self->own_key, ", ", &theirs);
    const char *cure = self->target->mirrors
                           ? "leave this shard out; or give all shards one key, and " REBUILD_CURE
                           : REBUILD_CURE;
    return silt_fail_cure(err, SILT_EUNSUPPORTED, cure,
                          "its primary key is (%s), which cannot change, and the source's is (%s)",
                          silt_buf_text(&ours), silt_buf_text(&theirs));
}

static void start_rekeying(planner *self) {
    silt_evolution *plan = self->plan;
    if (!plan->changes_key) silt_schema_copy(&plan->rekeyed, self->schema);
    plan->changes_key = true;
}

/* Rows that the source tells apart must not share a key in the table. Merged shards may each need
 * only a part of its key. */
static silt_status plan_key(planner *self, silt_error *err) {
    const silt_strings *keys = &self->schema->primary_keys;
    if (!keys->count && !self->target->mirrors) return SILT_OK;
    bool has_all = true, fits = !self->is_exact || self->stream->key.count == keys->count;
    SILT_EACH(name, keys) {
        has_all &=
            column_at_home(self, (size_t)silt_type_find_field(self->schema->row, *name)) >= 0;
    }
    SILT_LOCAL(silt_strings) lacking = {0};
    SILT_EACH(name, self->own_key) {
        const char *home = home_of(self, *name);
        if (self->has_asked_key || (home && silt_strings_find(keys, home) >= 0)) continue;
        has_all &= home != NULL;
        if (home) silt_strings_add(&lacking, home);
        fits = false;
    }
    if (has_all && fits) return SILT_OK;
    if (self->is_exact) {
        self->plan->changes_key = true;
        return SILT_OK;
    }
    if (!has_all || !self->target->mirrors) return refuse_key(self, err);
    start_rekeying(self);
    silt_strings_add_all(&self->plan->rekeyed.primary_keys, &lacking);
    return SILT_OK;
}

static void retype_by_rebuilding(planner *self, size_t field, const silt_type *type) {
    start_rekeying(self);
    const silt_type *row = self->plan->rekeyed.row;
    silt_field *fields = SILT_ARENA_NEW(&self->plan->arena, silt_field, row->field_count);
    memcpy(fields, row->fields, row->field_count * sizeof *fields);
    fields[field].type = type;
    self->plan->rekeyed.row = silt_type_row(fields, row->field_count);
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

const silt_type *silt_evolution_unite(const silt_type *ours, const silt_type *theirs) {
    if (ours == theirs) return ours;
    SILT_AUTO_VEC silt_fields fields = {0};
    for (size_t i = 0; i < ours->field_count; i++) {
        silt_field field = ours->fields[i];
        ssize_t at = silt_row_find(theirs, field.name);
        const silt_type *other = at < 0 ? NULL : theirs->fields[at].type;
        const silt_type *common = other ? common_type(field.type, other) : NULL;
        field.type = silt_type_with_nullable(common ? common : field.type,
                                             field.type->nullable || !other || other->nullable);
        SILT_PUSH(&fields, field);
    }
    for (size_t i = 0; i < theirs->field_count; i++) {
        silt_field field = theirs->fields[i];
        field.type = silt_type_with_nullable(field.type, true);
        if (silt_row_find(ours, field.name) < 0) SILT_PUSH(&fields, field);
    }
    return silt_type_row(fields.items, fields.count);
}

static void add_step(planner *self, silt_alteration step) {
    SILT_PUSH(&self->plan->steps, step);
}

static silt_status plan_type(planner *self, size_t column, silt_error *err) {
    const silt_field *ours = &self->schema->row->fields[self->homes[column]];
    const silt_type *theirs = self->stream->row->fields[column].type;
    const silt_type *type = common_type(ours->type, theirs);
    bool fixed = is_fixed(self->schema, ours->name), mirrors = self->target->mirrors;
    bool rebuilds = fixed;
    if (self->target->keeps_decimals && ours->type->kind == SILT_DECIMAL &&
        theirs->kind == SILT_DECIMAL)
        type = ours->type;
    if (!type && self->target->converts_to_text && silt_type_is_text(theirs) &&
        silt_cast_is_lossless(ours->type, silt_type_of(SILT_VARCHAR)))
        type = silt_type_of(SILT_VARCHAR);
    /* Once shards disagree on a column's kind of type, text or bytes hold the values of both. */
    if (!type && mirrors && !self->is_exact) {
        bool is_binary = silt_type_is_binary(ours->type) || silt_type_is_binary(theirs);
        type = silt_type_of(is_binary ? SILT_VARBINARY : SILT_VARCHAR);
        rebuilds |= !silt_cast_is_lossless(ours->type, type);
    }
    if (type)
        type = silt_type_with_nullable(type, ours->type->nullable || (theirs->nullable && !fixed));
    if (type == ours->type) return SILT_OK;
    if (type && !rebuilds) {
        add_step(self, (silt_alteration){SILT_RETYPE_COLUMN, ours->name, .type = type});
        return SILT_OK;
    }
    if (type && mirrors) {
        retype_by_rebuilding(self, (size_t)self->homes[column], type);
        return SILT_OK;
    }
    if (self->is_exact && self->restarts) {
        if (fixed) start_rekeying(self);
        self->homes[column] = -1;
        return SILT_OK;
    }
    bool could_convert =
        !mirrors && !fixed && !self->target->converts_to_text && silt_type_is_text(theirs);
    return silt_fail_cure(
        err, SILT_EUNSUPPORTED,
        could_convert ? "add --type_mapping allow-non-string-to-string; or " REBUILD_CURE
                      : REBUILD_CURE,
        "its %scolumn '%s' is %s, and cannot change to the source's %s", fixed ? "key " : "",
        ours->name, silt_type_name(ours->type), silt_type_name(theirs));
}

static void plan_leftovers(planner *self) {
    const silt_type *row = self->schema->row;
    for (size_t i = 0; i < row->field_count; i++) {
        const silt_field *field = &row->fields[i];
        if (column_at_home(self, i) >= 0) continue;
        if (self->is_exact) {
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
        if (silt_row_find(ours, new) >= 0) {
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
    bool mirrors = self->is_exact;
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
                                const silt_projection *projection, bool restarts,
                                silt_evolution *out, silt_error *err) {
    const silt_stream *stream = &projection->shape;
    planner self = {.target = target,
                    .schema = schema,
                    .stream = stream,
                    .own_key = &projection->own_key,
                    .restarts = restarts,
                    .has_asked_key = projection->asked_key.count > 0,
                    .is_exact = target->mirrors && !target->merges,
                    .homes = SILT_ARENA_NEW(&out->arena, ssize_t, stream->row->field_count),
                    .plan = out};
    find_homes(&self);
    SILT_TRY(plan_key(&self, err));
    if (out->changes_key && !out->rekeyed.row) return SILT_OK;
    for (size_t i = 0; i < stream->row->field_count; i++) {
        if (self.homes[i] >= 0) SILT_TRY(plan_type(&self, i, err));
    }
    if (out->changes_key) {
        out->steps.count = 0;
        return SILT_OK;
    }
    plan_leftovers(&self);
    if (self.is_exact) plan_renames(&self);
    plan_additions_and_order(&self);
    return SILT_OK;
}
