#include "handles.hpp"

using namespace imagequant;

namespace {

liq_error set(liq_attr* attr, int liq_attr::* field, int value, int least, int most) {
  if (attr == nullptr) return LIQ_INVALID_POINTER;
  if (value < least || value > most) return LIQ_VALUE_OUT_OF_RANGE;
  attr->*field = value;
  return LIQ_OK;
}

int get(const liq_attr* attr, int liq_attr::* field) { return attr != nullptr ? attr->*field : -1; }

void flush_log(const liq_attr& attr) {
  guarded([&] {
    if (attr.flush.call != nullptr) attr.flush.call(&attr, attr.flush.user);
    return LIQ_OK;
  });
}

}  // namespace

fewhue::Options imagequant::options_with(const Progress& progress, double from, double to) {
  fewhue::Options options;
  options.alpha = fewhue::Alpha::nearest;
  if (progress.call == nullptr) return options;
  options.progress = [=](double done) {
    return progress.call(static_cast<float>(from + done * (to - from)), progress.user) != 0;
  };
  return options;
}

int liq_version() { return LIQ_VERSION; }

liq_attr* liq_attr_create() { return create<liq_attr>({}); }

liq_attr* liq_attr_create_with_allocator(void* (*allocate)(size_t), void (*release)(void*)) {
  if (allocate == nullptr && release == nullptr) return liq_attr_create();
  if (allocate == nullptr || release == nullptr) return nullptr;
  return create<liq_attr>({allocate, release});
}

liq_attr* liq_attr_copy(const liq_attr* attr) {
  liq_attr* copy = attr != nullptr ? create<liq_attr>(attr->allocator) : nullptr;
  if (copy != nullptr) *copy = *attr;
  return copy;
}

void liq_attr_destroy(liq_attr* attr) {
  if (attr != nullptr) flush_log(*attr);
  destroy(attr);
}

liq_error liq_set_max_colors(liq_attr* attr, int colors) {
  return set(attr, &liq_attr::colors, colors, 2, kMostColors);
}
liq_error liq_set_speed(liq_attr* attr, int speed) {
  return set(attr, &liq_attr::speed, speed, 1, 10);
}
liq_error liq_set_min_posterization(liq_attr* attr, int bits) {
  return set(attr, &liq_attr::posterization, bits, 0, 4);
}
liq_error liq_set_quality(liq_attr* attr, int minimum, int maximum) {
  const liq_error code =
      set(attr, &liq_attr::min_quality, minimum, 0, maximum <= 100 ? maximum : -1);
  if (code == LIQ_OK) attr->max_quality = maximum;
  return code;
}
liq_error liq_set_min_opacity(liq_attr* /*attr*/, int /*opacity*/) { return LIQ_OK; }
void liq_set_last_index_transparent(liq_attr* attr, int is_last) {
  if (attr != nullptr) attr->clear_last = is_last != 0;
}

int liq_get_max_colors(const liq_attr* attr) { return get(attr, &liq_attr::colors); }
int liq_get_speed(const liq_attr* attr) { return get(attr, &liq_attr::speed); }
int liq_get_min_posterization(const liq_attr* attr) { return get(attr, &liq_attr::posterization); }
int liq_get_min_quality(const liq_attr* attr) { return get(attr, &liq_attr::min_quality); }
int liq_get_max_quality(const liq_attr* attr) { return get(attr, &liq_attr::max_quality); }
int liq_get_min_opacity(const liq_attr* /*attr*/) { return 0; }

void liq_attr_set_progress_callback(liq_attr* attr, liq_progress_callback_function* progress,
                                    void* user) {
  if (attr != nullptr) attr->progress = {progress, user};
}

void liq_set_log_callback(liq_attr* attr, liq_log_callback_function* log, void* user) {
  if (attr == nullptr) return;
  flush_log(*attr);
  attr->log = {log, user};
}

void liq_set_log_flush_callback(liq_attr* attr, liq_log_flush_callback_function* flush,
                                void* user) {
  if (attr != nullptr) attr->flush = {flush, user};
}
