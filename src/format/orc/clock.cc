#include "format/orc/clock.hh"

#include <algorithm>

#include <unistd.h>

extern "C" {
#include "base/paths.h"
}

namespace silt {
namespace {

// Java has no history before 1900, and applies the zone's present standard time there.
constexpr int64_t k1900 = -2208988800;
constexpr int64_t k2015 = 1420070400;
constexpr int64_t kJanuary2037 = 2114380800, kJuly2037 = 2130019200;

// The library loads even GMT from a file, and TZDIR is the only way to say where that is. This
// runs before there are threads, and picks the directory that base/zone.c would try first anyway.
__attribute__((constructor)) void show_library_the_zones() {
    bool system_has_them = access("/usr/share/zoneinfo/GMT", R_OK) == 0;
    char *own = silt_private_path("zoneinfo");
    setenv("TZDIR", system_has_them ? "/usr/share/zoneinfo" : own, 0);
    free(own);
}

// Before 1970, ORC's seconds are rounded towards zero once there is a millisecond.
bool is_rounded_up(int64_t seconds, int64_t nanos) {
    return seconds < 0 && nanos > 999999;
}

} // namespace

JavaZone::JavaZone(const silt_zone *zone)
    : zone_(zone), standard_offset_(std::min(silt_zone_offset(zone, kJanuary2037),
                                             silt_zone_offset(zone, kJuly2037))),
      offset_in_2015_(static_cast<int32_t>(k2015 - silt_zone_instant(zone, k2015))) {
}

JavaZone JavaZone::named(const std::string &name) {
    if (name.empty()) return JavaZone(silt_zone_local());
    if (name == "UTC" || name == "GMT" || name == "Etc/UTC") return JavaZone();
    const silt_zone *zone = nullptr;
    silt_error err{};
    if (silt_zone_find(name.c_str(), &zone, &err) != SILT_OK) {
        throw std::runtime_error(std::string("it was written in an ") + err.message);
    }
    return JavaZone(zone);
}

int64_t JavaZone::wall(int64_t instant) const {
    if (!zone_) return instant;
    return instant + (instant < k1900 ? standard_offset_ : silt_zone_offset(zone_, instant));
}

int64_t JavaZone::instant(int64_t wall) const {
    if (!zone_) return wall;
    return wall - standard_offset_ < k1900 ? wall - standard_offset_
                                           : silt_zone_instant(zone_, wall);
}

int64_t JavaZone::wall_of_stored(Moment read) const {
    if (!zone_) return read.seconds;
    int64_t seconds = read.seconds + is_rounded_up(read.seconds, read.nanos) - offset_in_2015_;
    return wall(seconds - is_rounded_up(seconds, read.nanos));
}

} // namespace silt
