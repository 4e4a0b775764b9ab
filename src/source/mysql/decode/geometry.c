#include "source/mysql/decode/geometry.h"

#include <math.h>

#include "column/text.h"
#include "source/mysql/wire.h"

enum { POINT = 1, LINE, POLYGON, MULTI_POINT, MULTI_LINE, MULTI_POLYGON, COLLECTION };
enum { MAX_DEPTH = 100 };

static const char *const names[] = {
    "",           "Point",           "LineString",   "Polygon",
    "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"};

typedef struct {
    silt_wire wire;
    bool is_big_endian; /* each part says so for itself */
    bool as_paimon;
    silt_buf *out;
} printer;

static uint64_t take_int(printer *self, size_t size) {
    silt_slice bytes = silt_wire_bytes(&self->wire, size);
    return (self->is_big_endian ? silt_big_endian : silt_little_endian)(bytes.data, bytes.size);
}

/* 0 for a type that there is not. */
static uint64_t take_type(printer *self) {
    self->is_big_endian = silt_wire_int(&self->wire, 1) == 0;
    uint64_t type = take_int(self, 4);
    self->wire.failed |= type < POINT || type > COLLECTION;
    return self->wire.failed ? 0 : type;
}

static double take_number(printer *self) {
    uint64_t bits = take_int(self, sizeof bits);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void print_number(printer *self) {
    double value = take_number(self);
    if (!isfinite(value)) silt_buf_add_char(self->out, '"');
    silt_print_double(value, self->out);
    if (!isfinite(value)) silt_buf_add_char(self->out, '"');
    if (memcmp(self->out->data + self->out->size - 2, ".0", 2) == 0) self->out->size -= 2;
}

static void print_parts(printer *self, uint64_t type, int depth);

static void print_member(printer *self, int depth) {
    uint64_t type = take_type(self);
    silt_buf_printf(self->out, "{\"type\":\"%s\",\"%s\":", names[type],
                    type == COLLECTION ? "geometries" : "coordinates");
    print_parts(self, type, depth);
    silt_buf_add_char(self->out, '}');
}

/* Twice the area within a ring: positive if it runs anticlockwise. */
static double ring_area(printer points, uint64_t count) {
    double first_x = take_number(&points), first_y = take_number(&points);
    double area = 0, x = 0, y = 0;
    for (uint64_t i = 1; i < count && !points.wire.failed; i++) {
        double next_x = take_number(&points) - first_x, next_y = take_number(&points) - first_y;
        area += x * next_y - next_x * y;
        x = next_x;
        y = next_y;
    }
    return area;
}

static void print_oriented_ring(printer *self, bool is_hole) {
    enum { POINT_BYTES = 2 * sizeof(double) };
    uint64_t count = take_int(self, 4);
    double area = ring_area(*self, count);
    bool is_reversed = is_hole ? area > 0 : area < 0;
    silt_slice points = silt_wire_bytes(&self->wire, count * POINT_BYTES);
    silt_buf_add_char(self->out, '[');
    for (uint64_t i = 0; i < count && !self->wire.failed; i++) {
        printer point = *self;
        uint64_t at = is_reversed ? count - 1 - i : i;
        point.wire = silt_wire_of((silt_slice){points.data + at * POINT_BYTES, POINT_BYTES});
        if (i) silt_buf_add_char(self->out, ',');
        print_parts(&point, POINT, 0);
    }
    silt_buf_add_char(self->out, ']');
}

static void print_parts(printer *self, uint64_t type, int depth) {
    self->wire.failed |= depth > MAX_DEPTH;
    uint64_t count = type == POINT ? 2 : take_int(self, 4);
    silt_buf_add_char(self->out, '[');
    for (uint64_t i = 0; i < count && !self->wire.failed; i++) {
        if (i) silt_buf_add_char(self->out, ',');
        if (type == POINT) {
            print_number(self);
        } else if (type == POLYGON && self->as_paimon) {
            print_oriented_ring(self, i > 0);
        } else if (type == COLLECTION) {
            print_member(self, depth + 1);
        } else {
            print_parts(self, type <= POLYGON ? type - 1 : take_type(self), depth + 1);
        }
    }
    silt_buf_add_char(self->out, ']');
}

bool silt_mysql_geometry_print(silt_slice value, bool as_paimon, silt_buf *out) {
    printer self = {.wire = silt_wire_of(value), .as_paimon = as_paimon, .out = out};
    uint64_t srid = take_int(&self, 4), type = take_type(&self);
    silt_buf_add_text(out, type == COLLECTION ? "{\"geometries\":" : "{\"coordinates\":");
    print_parts(&self, type, 0);
    silt_buf_printf(out, ",\"type\":\"%s\",\"srid\":%lu}", names[type], as_paimon ? 0 : srid);
    return !self.wire.failed && self.wire.at == self.wire.end;
}
