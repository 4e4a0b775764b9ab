// ORC counts a TIMESTAMP from the start of 2015 in its writer's zone. The library would convert it
// by rules that are not Java's, and knows no zone such as GMT+08:00. So the library only ever sees
// instants, and the conversion is done here.
#pragma once

#include "format/bridge.hh"

namespace silt {

// The parts of a timestamp, as the library trades them.
struct Moment {
    int64_t seconds, nanos;
};

// A zone as java.util.TimeZone knows it. NULL is UTC.
class JavaZone {
  public:
    explicit JavaZone(const silt_zone *zone = nullptr);

    // By a name in a stripe's footer. Throws if there is no such zone.
    static JavaZone named(const std::string &name);

    int64_t wall(int64_t instant) const;
    int64_t instant(int64_t wall) const;

    // The wall clock of a TIMESTAMP from this zone, which the library has read as an instant.
    int64_t wall_of_stored(Moment read) const;

  private:
    const silt_zone *zone_;
    int32_t standard_offset_, offset_in_2015_;
};

} // namespace silt
