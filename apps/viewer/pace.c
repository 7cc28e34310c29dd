#include "pace.h"

#include <math.h>

/* Past these a picture is of no use, and the frame rate gives way instead. */
static constexpr double max_for_drawing = 4;
static constexpr double max_for_sending = 6;

double pace_divisor(frame_pace *pace, double pixels, double seconds, double bytes_per_second) {
    double bytes_per_pixel = pace->bytes_per_pixel > 0 ? pace->bytes_per_pixel : 0.15;
    double drawing = pixels * pace->seconds_per_pixel / seconds;
    double sending = pixels * bytes_per_pixel / bytes_per_second / fmax(seconds, 1.0 / 30);
    double least = fmax(fmin(sqrt(drawing), max_for_drawing), fmin(sqrt(sending), max_for_sending));
    /* A size that changed with every frame would shimmer, so it moves only out of a band. */
    if (least <= (pace->divisor > 1 ? 0.9 : 1))
        pace->divisor = 1;
    else if (pace->divisor < least || pace->divisor > 1.25 * least)
        pace->divisor = fmax(1.1 * least, 1);
    return pace->divisor;
}

static double blend(double average, double sample) {
    /* One frame that another process held up says little. */
    return average > 0 ? 0.7 * average + 0.3 * fmin(sample, 3 * average) : sample;
}

void pace_record(frame_pace *pace, double pixels, double seconds, size_t bytes) {
    pace->seconds_per_pixel = blend(pace->seconds_per_pixel, seconds / pixels);
    pace->bytes_per_pixel = blend(pace->bytes_per_pixel, (double)bytes / pixels);
}
