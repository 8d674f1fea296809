/* spinney's C interface: gradient-boosted trees for C99, and for any language that can call C.

   Link the CMake target spinney::c, or use `pkg-config --cflags --libs spinney`.

       spinney_model* model;
       spinney_error* error;
       if (spinney_model_load("model.spinney", &model, &error) != 0) {
         puts(spinney_error_message(error));
         spinney_error_free(error);
       }

   These rules hold throughout.

   - A function that returns `int` gives 0 on success and otherwise a SPINNEY_ERROR code. Its last
     argument may be NULL; if not, it gets an error for the caller to free, or NULL on success.
   - A null pointer or a wrong size is an error. An array may be NULL only if its count is 0.
   - Inputs are read during the call, and not kept. Text is UTF-8 and ends with a zero byte.
   - Set every struct that you pass to zero first, as `= {0}` does. Zero asks for the default.
   - A value is a number, the code of a category, or NaN for what is missing.
   - There is no global state. Any number of threads may share a model, but each needs its own
     request. The functions that free accept NULL. */

#ifndef SPINNEY_C_H
#define SPINNEY_C_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "1.2.0". */
const char* spinney_version(void);

/* Errors ---------------------------------------------------------------------------------------- */

typedef struct spinney_error spinney_error;

enum {
  SPINNEY_ERROR_ARGUMENT = 1,   /* A pointer is null, or a size is wrong. */
  SPINNEY_ERROR_OPTION = 2,     /* An option is unknown, out of range or contradicts the data. */
  SPINNEY_ERROR_DATA = 3,       /* Features, labels or weights are unusable. */
  SPINNEY_ERROR_MODEL = 4,      /* A model is cut, damaged or of an unknown format. */
  SPINNEY_ERROR_NOT_FINITE = 5, /* Training produced an infinite or undefined number. */
  SPINNEY_ERROR_IO = 6,         /* A file could not be read or written. */
  SPINNEY_ERROR_MEMORY = 7,
  SPINNEY_ERROR_OTHER = 8
};

/* NULL gives 0 and the empty text. The message names the argument, option, row or column at fault,
   and lasts as long as the error. */
int spinney_error_code(const spinney_error* error);
const char* spinney_error_message(const spinney_error* error);
void spinney_error_free(spinney_error* error);

/* Models ---------------------------------------------------------------------------------------- */

typedef struct spinney_model spinney_model;

/* These read spinney's, LightGBM's, XGBoost's and CatBoost's formats. On failure `*out` is NULL. */
int spinney_model_load(const char* path, spinney_model** out, spinney_error** error);
int spinney_model_load_memory(const void* bytes, size_t size, spinney_model** out,
                              spinney_error** error);
void spinney_model_free(spinney_model* model);

/* These write spinney's format. If saving fails, a file that was there stays whole. `*size` gets the
   bytes needed, so call once with a NULL `buffer` and a `capacity` of 0 to learn it. */
int spinney_model_save(const spinney_model* model, const char* path, spinney_error** error);
int spinney_model_save_memory(const spinney_model* model, void* buffer, size_t capacity,
                              size_t* size, spinney_error** error);

/* A new model, for an imported one whose file does not say which labels belong to which feature.
   Name the columns that were pandas categories, or give none to say that the input holds codes. */
int spinney_model_with_category_columns(const spinney_model* model, const char* const* names,
                                        size_t name_count, spinney_model** out,
                                        spinney_error** error);

enum {
  SPINNEY_NUMBER = 0,
  SPINNEY_CATEGORY = 1, /* Whole numbers from 0. */
  SPINNEY_DATE = 2,     /* The seconds since 1970. */
  SPINNEY_TIME = 3      /* The seconds since midnight. */
};

typedef struct spinney_feature {
  const char* name; /* Empty if the features have no names. */
  int kind;
  const char* const* labels; /* The label of each code. A number with labels is an ordered scale. */
  size_t label_count;
} spinney_feature;

typedef struct spinney_info {
  const spinney_feature* features;
  size_t feature_count;
  size_t output_count; /* Two classes may have one output: the probability of the second. */
  size_t class_count;  /* 0 unless it is a classifier. */
  const char* const* class_labels; /* One for each class, or NULL. */
  const char* const* output_names; /* One for each output of an interval or quantiles, or NULL. */
  const char* loss;                /* As the model names it. It may be empty. */
  int rounds;
  int needs_offsets; /* It was trained with offsets, and so prediction must be given them. */
  /* What may not be as you meant, in training or in an imported file. */
  const char* const* warnings;
  size_t warning_count;
  /* The rest is set only by spinney_train. The metric is that of the validation rows for the rounds
     that were kept, or with "auto" that out of fold. Otherwise it is empty, and its value NaN. */
  const char* metric;
  double metric_value;
  int was_cancelled;
} spinney_info;

/* `*out` belongs to the model, and lasts as long as it does. */
int spinney_model_info(const spinney_model* model, const spinney_info** out, spinney_error** error);

/* Prediction ------------------------------------------------------------------------------------ */

/* `count` numbers. Where a row has several, they stand together. */
typedef struct spinney_numbers {
  const double* values;
  size_t count;
} spinney_numbers;

enum { SPINNEY_DOUBLE = 0, SPINNEY_FLOAT = 1 };
enum { SPINNEY_ROW_MAJOR = 0, SPINNEY_COLUMN_MAJOR = 1, SPINNEY_SPARSE_ROWS = 2 };

/* Rows x features, read in place. A dense one has row_count * column_count values. */
typedef struct spinney_matrix {
  const void* values;
  size_t value_count;
  size_t row_count;
  size_t column_count;
  int type;
  int layout;
  /* For sparse rows (CSR), row i has the values from row_starts[i] up to row_starts[i + 1], and
     `columns` has the column of each, rising within a row. What is left out is 0, or is missing to
     an XGBoost model. */
  const int32_t* row_starts;
  const int32_t* columns;
} spinney_matrix;

/* A NULL pointer to these asks for all the defaults. */
typedef struct spinney_predict_options {
  int raw;     /* Scores from before the link. */
  int rounds;  /* Only the first so many rounds; 0 for all. */
  int threads; /* For a batch; 0 chooses. No bit of the result depends on it. */
  /* They are added to the raw scores: one for all the rows, one for each, or rows x outputs. */
  spinney_numbers offsets;
} spinney_predict_options;

/* A batch of doubles, row-major in and out. `out` has room for row_count x outputs. */
int spinney_model_predict(const spinney_model* model, const double* rows, size_t row_count,
                          size_t column_count, double* out, spinney_error** error);

/* Any batch. `out` is row-major, and `out_count` must be rows x outputs. */
int spinney_model_predict_matrix(const spinney_model* model, const spinney_matrix* rows,
                                 const spinney_predict_options* options, double* out,
                                 size_t out_count, spinney_error** error);

/* One row, with no lock, allocation or thread. `out_count` must be the number of outputs. */
int spinney_model_predict_row(const spinney_model* model, const double* row, size_t column_count,
                              const spinney_predict_options* options, double* out, size_t out_count,
                              spinney_error** error);
int spinney_model_predict_float_row(const spinney_model* model, const float* row,
                                    size_t column_count, const spinney_predict_options* options,
                                    double* out, size_t out_count, spinney_error** error);
/* The row's columns must rise. */
int spinney_model_predict_sparse_row(const spinney_model* model, const int32_t* columns,
                                     const double* values, size_t value_count,
                                     const spinney_predict_options* options, double* out,
                                     size_t out_count, spinney_error** error);

/* The class that one row's predictions choose, by the model's own threshold if it has one. */
int spinney_model_class_of(const spinney_model* model, const double* predictions, size_t count,
                           size_t* out, spinney_error** error);

/* Exact SHAP values. `out_count` must be rows x outputs x (features + 1): each output of a row has
   a value for each feature and then its base value, which together sum to the raw score. */
int spinney_model_shap_values(const spinney_model* model, const spinney_matrix* rows, int threads,
                              double* out, size_t out_count, spinney_error** error);

/* Requests by name ------------------------------------------------------------------------------ */

/* One row, whose fields are set by name. It keeps its model alive, and once it is made only errors
   allocate. A field that is not set is missing. An unknown name is ignored if every feature is set,
   and is otherwise an error in prediction. An unknown category is missing. With `strict`, either is
   an error at once. */
typedef struct spinney_request spinney_request;

int spinney_request_create(const spinney_model* model, int strict, spinney_request** out,
                           spinney_error** error);
void spinney_request_free(spinney_request* request);

/* Starts the next request. */
int spinney_request_clear(spinney_request* request, spinney_error** error);
/* For a feature with labels, the number is a label and not a code. NaN is missing. */
int spinney_request_set_number(spinney_request* request, const char* name, double value,
                               spinney_error** error);
/* A label, a number, an ISO 8601 date or time, or a mark for a missing value. */
int spinney_request_set_text(spinney_request* request, const char* name, const char* text,
                             spinney_error** error);
int spinney_request_predict(const spinney_request* request, const spinney_predict_options* options,
                            double* out, size_t out_count, spinney_error** error);
/* How many of its names, and of its categories, the model does not know. */
int spinney_request_count_unknown(const spinney_request* request, size_t* names, size_t* categories,
                                  spinney_error** error);

/* Training -------------------------------------------------------------------------------------- */

typedef struct spinney_rows {
  spinney_matrix features;
  /* One for each row, or several: the targets, or for survival the two bounds on a time. */
  spinney_numbers labels;
  /* In the place of `labels`: the name of each row's class. */
  const char* const* text_labels;
  size_t text_label_count;
  /* The rest may be left out. */
  spinney_numbers weights;
  spinney_numbers offsets;
  spinney_numbers group_sizes; /* For ranking: the number of rows in each group, in order. */
} spinney_rows;

/* Such as {"tree.max_leaves", "63"}. Commas part a list, and a truth value is true or false. The
   names are those of docs/options.md, such as rounds, learning_rate, early_stopping.patience and
   fast, and these:

     loss        l2, binary, softmax, poisson, quantile, aft and so on. Without it the labels choose,
                 as they do for the program, and spinney_info tells the choice.
     quantile, interval, huber_delta, tweedie_power, rank_top, linear_relevance, aft_distribution,
     aft_scale   The loss's parameters.
     metric      For the validation rows; the loss's own by default.
     max_bins, min_rows_per_bin, absent_is_missing, threads
     auto        The best model with no tuning. It validates by itself, and takes the options
                 effort, derived_columns and max_bytes. Of docs/options.md it takes only
                 classes.*, constraints.* and sampling.seed. */
typedef struct spinney_option {
  const char* name;
  const char* value;
} spinney_option;

typedef struct spinney_progress {
  double share_done;   /* From 0 to 1. */
  int rounds_done;     /* 0 with "auto". */
  double metric_value; /* On the validation rows, or NaN. */
} spinney_progress;

/* All but `rows` may be left out. */
typedef struct spinney_training {
  const spinney_rows* rows;
  const spinney_rows* validation;
  /* One for each column. Without them, all are numbers with no name, or as in `start_from`. */
  const spinney_feature* features;
  size_t feature_count;
  const spinney_option* options;
  size_t option_count;
  const spinney_model* start_from; /* The new rounds are added to this model's. */
  /* For "auto", one for each row: rows of one group are held out together, and with times each fold
     trains on earlier rows only. */
  spinney_numbers fold_groups;
  spinney_numbers fold_times;
  /* It is called after each round, on the calling thread. Any result but 0 cancels the rest, and
     training then succeeds with the rounds so far. It must not jump out of the call. */
  int (*on_progress)(void* context, const spinney_progress* progress);
  void* context;
} spinney_training;

/* Classes are in sorted order: numbers by value, and text by bytes. The model's spinney_info has
   their labels, and the warnings. */
int spinney_train(const spinney_training* training, spinney_model** out, spinney_error** error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
