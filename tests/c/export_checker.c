/* Compares the files that write_exports exported with its cases. Like them it needs no library. */

#include "models.c"

struct model {
  long features, outputs, classes;
  void (*predict)(const double*, double*);
  long (*class_of)(const double*);
  const char* (*class_label)(long);
  const char* (*output_name)(long);
  const char* (*feature_name)(long);
  long (*feature_index)(const char*);
  const char* (*category_label)(long, long);
  double (*category_code)(long, const char*);
};

#define MODEL(m)                                                                      \
  {                                                                                   \
    m##_FEATURES, m##_OUTPUTS, m##_CLASSES, m##_predict, m##_class_of, m##_class_label, \
        m##_output_name, m##_feature_name, m##_feature_index, m##_category_label,     \
        m##_category_code                                                             \
  }

static const struct model models[] = {MODELS};
static const double* next;

static int is_next_text(const char* text) {
  if (!text) return *next++ == -1;
  for (; (unsigned char)*text == *next++; ++text) {
    if (*text == 0) return 1;
  }
  return 0;
}

static int predicts_rightly(const struct model* model) {
  double out[64];
  long rows = (long)*next++, k;
  if (rows == 0 || model->outputs > 64) return 0;
  for (; rows > 0; --rows) {
    model->predict(next, out);
    next += model->features;
    for (k = 0; k < model->outputs; ++k) {
      if (m0_bits_of(out[k]) != m0_bits_of(*next++)) return 0;
    }
    if (model->class_of(out) != (long)*next++) return 0;
  }
  return 1;
}

static int has_the_texts(const struct model* model) {
  long j, k;
  for (k = 0; k <= model->classes; ++k) {
    if (!is_next_text(model->class_label(k))) return 0;
  }
  for (k = 0; k <= model->outputs; ++k) {
    if (!is_next_text(model->output_name(k))) return 0;
  }
  for (j = 0; j < model->features; ++j) {
    const char* text = model->feature_name(j);
    double code = model->category_code(j, "no such label");
    if (!is_next_text(text) || model->feature_index(text) != (text ? j : -1)) return 0;
    if (code == code) return 0;
    for (k = 0; is_next_text(text = model->category_label(j, k)) && text; ++k) {
      code = model->category_code(j, text);
      if ((code == code ? code : -1) != *next++) return 0;
    }
    if (text || next[-1] != -1) return 0;
  }
  return !model->feature_name(-1) && !model->category_label(model->features, 0);
}

/* 0 if all is right, and otherwise 1 more than the number of the first model that is not. */
int check_exports(const double* cases) {
  unsigned i;
  next = cases;
  for (i = 0; i < sizeof models / sizeof *models; ++i) {
    if (!predicts_rightly(models + i) || !has_the_texts(models + i)) return (int)i + 1;
  }
  return 0;
}
