// The guided filter, as two passes of window_means.cl, for GUIDES planes of guide and CHANNELS of
// source. FIT fits each window's linear model and writes only its coefficients; the other pass
// averages and applies them. When the source is its own guide (SELF), it needs fewer of both.

// Values are centred on zero, where f32 has the most precision left for a small variance.
#define CENTRE 0.5f
#define BRIGHTEST_GUIDE 100.0f
#define LEAST_DAMPING 1e-6f

#define PAIRS (GUIDES * (GUIDES + 1) / 2)
// The place of entry (i, j) of a symmetric matrix among its PAIRS.
#define PAIR(i, j) ((i) >= (j) ? (i) * ((i) + 1) / 2 + (j) : (j) * ((j) + 1) / 2 + (i))
// Coefficients are the CHANNELS offsets, then the slopes.
#define SLOPE(channel, guide) (CHANNELS + (SELF ? PAIR(channel, guide) : (channel) * GUIDES + (guide)))

INLINE float centred_guide(float value) {
    return (SELF ? value : clamp(value, 0.0f, BRIGHTEST_GUIDE)) - CENTRE;
}

#if FIT
// first: the guide. second: the source. settings.x: the damping.
// Moments are the guide and its products, then each source channel and its products with the guide.
#define PRODUCT(i, j) (GUIDES + PAIR(i, j))
#define SOURCE(channel) (GUIDES + PAIRS + (channel) * (GUIDES + 1))

INLINE void load_inputs(Job job, int index, float *inputs) {
    UNROLL for (int i = 0; i < INPUTS; i++) {
        const int plane = (i < GUIDES ? i : i - GUIDES) * job.shape.plane;
        inputs[i] = index < 0 ? CENTRE : (i < GUIDES ? job.first : job.second)[plane + index];
    }
}

INLINE void expand(const float *inputs, float *moments) {
    UNROLL for (int i = 0; i < GUIDES; i++) {
        moments[i] = centred_guide(inputs[i]);
        UNROLL for (int j = 0; j <= i; j++) moments[PRODUCT(i, j)] = moments[i] * moments[j];
    }
    UNROLL for (int channel = 0; channel < INPUTS - GUIDES; channel++) {
        const float value = moments[SOURCE(channel)] = inputs[GUIDES + channel] - CENTRE;
        UNROLL for (int i = 0; i < GUIDES; i++) moments[SOURCE(channel) + 1 + i] = value * moments[i];
    }
}

INLINE void load_own(Job job, int index, float *own) {}

INLINE void finish_pixel(Job job, int index, const float *own, const float *means) {
    float brightest = 1.0f;
    UNROLL for (int i = 0; i < GUIDES; i++) brightest = fmax(brightest, means[PRODUCT(i, i)] + means[i] + CENTRE * CENTRE);
    const float damping = fmax(job.settings.x, LEAST_DAMPING * brightest);

    // L D Lᵀ of the damped covariance. No true pivot is below the damping, so none may round below it.
    float lower[GUIDES][GUIDES], scaled[GUIDES][GUIDES], inverse_pivot[GUIDES];
    UNROLL for (int i = 0; i < GUIDES; i++) {
        UNROLL for (int j = 0; j <= i; j++) {
            float entry = fma(-means[i], means[j], means[PRODUCT(i, j)]);
            UNROLL for (int k = 0; k < j; k++) entry = fma(-scaled[i][k], lower[j][k], entry);
            scaled[i][j] = entry;
            if (j < i) lower[i][j] = entry * inverse_pivot[j];
            else inverse_pivot[i] = 1.0f / (fmax(entry, 0.0f) + damping);
        }
    }

    float coefficients[CHANNELS + CHANNELS * GUIDES];
    UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
        // With SELF, the slopes are the identity less damping times the inverse.
        float x[GUIDES];
        UNROLL for (int i = 0; i < GUIDES; i++) {
            x[i] = SELF ? (i == channel ? -damping : 0.0f)
                        : fma(-means[i], means[SOURCE(channel)], means[SOURCE(channel) + 1 + i]);
            UNROLL for (int k = 0; k < i; k++) x[i] = fma(-lower[i][k], x[k], x[i]);
        }
        UNROLL for (int i = GUIDES - 1; i >= 0; i--) {
            x[i] *= inverse_pivot[i];
            UNROLL for (int k = i + 1; k < GUIDES; k++) x[i] = fma(-lower[k][i], x[k], x[i]);
            coefficients[SLOPE(channel, i)] = SELF && i == channel ? x[i] + 1.0f : x[i];
        }
    }
    UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
        float offset = means[SELF ? channel : SOURCE(channel)];
        UNROLL for (int i = 0; i < GUIDES; i++) offset = fma(-coefficients[SLOPE(channel, i)], means[i], offset);
        coefficients[channel] = offset;
    }
    UNROLL for (int i = 0; i <= SLOPE(CHANNELS - 1, GUIDES - 1); i++)
        job.output[i * job.shape.plane + index] = coefficients[i];
}

WINDOW_KERNELS(guided_fit)

#else
// first: the guide. second: the source. third: the coefficients. settings: detail, least, greatest.

INLINE void load_inputs(Job job, int index, float *inputs) {
    UNROLL for (int i = 0; i < INPUTS; i++) inputs[i] = index < 0 ? 0.0f : job.third[i * job.shape.plane + index];
}

INLINE void expand(const float *inputs, float *values) {
    UNROLL for (int i = 0; i < VALUES; i++) values[i] = inputs[i];
}

INLINE void load_own(Job job, int index, float *guide) {
    UNROLL for (int i = 0; i < GUIDES; i++) guide[i] = job.first[i * job.shape.plane + index];
}

INLINE void finish_pixel(Job job, int index, const float *guide, const float *means) {
    UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
        const int at = channel * job.shape.plane + index;
        float smooth = means[channel] + CENTRE;
        UNROLL for (int i = 0; i < GUIDES; i++) smooth = fma(means[SLOPE(channel, i)], centred_guide(guide[i]), smooth);
        if (job.settings.x != 0.0f) smooth += job.settings.x * ((SELF ? guide[channel] : job.second[at]) - smooth);
        job.output[at] = clamp(smooth, job.settings.y, job.settings.z);
    }
}

WINDOW_KERNELS(guided_apply)
#endif
