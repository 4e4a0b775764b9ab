#include "column/decimal.h"

silt_wide silt_wide_multiply(silt_wide a, silt_wide b) {
    return a * b;
}
