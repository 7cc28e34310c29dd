/* Units of length and time, by their OME-Zarr names or their symbols. */
#ifndef ZG_OME_UNITS_H
#define ZG_OME_UNITS_H

/* One `unit` in metres; 0 if it is not a known length. */
double zg_unit_metres(const char *unit);

/* One `unit` in seconds; 0 if it is not a known time. */
double zg_unit_seconds(const char *unit);

/* What lengths in `from` are multiplied by to be in `to`; 1 unless both are known lengths. */
double zg_unit_ratio(const char *from, const char *to);

#endif
