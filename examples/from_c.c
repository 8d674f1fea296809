/* from_c MODEL: trains a model through the C interface, saves it there, and serves a request from it.

       cc from_c.c $(pkg-config --cflags --libs spinney) */

#include <spinney/c.h>
#include <stdio.h>

enum { flats = 300 };

static int show_progress(void* context, const spinney_progress* progress) {
  if (progress->rounds_done % 50 == 0) fprintf(context, "%d rounds\n", progress->rounds_done);
  return 0; /* anything else would cancel */
}

/* The rent of a flat is 10 for each square metre, and 300 more in Oslo. */
static int train_and_save(const char* path, spinney_error** error) {
  static const char* const cities[] = {"Bergen", "Oslo"};
  const spinney_feature features[] = {{"area", SPINNEY_NUMBER, NULL, 0},
                                      {"city", SPINNEY_CATEGORY, cities, 2}};
  const spinney_option options[] = {{"loss", "l2"}, {"rounds", "150"}};
  double table[flats][2];
  double rents[flats];
  for (int i = 0; i < flats; ++i) {
    table[i][0] = 30 + 10 * (i % 5);
    table[i][1] = i % 2;
    rents[i] = 10 * table[i][0] + 300 * table[i][1];
  }
  const spinney_rows rows = {
      .features = {.values = table, .value_count = 2 * flats, .row_count = flats, .column_count = 2},
      .labels = {rents, flats}};
  const spinney_training training = {.rows = &rows,
                                     .features = features,
                                     .feature_count = 2,
                                     .options = options,
                                     .option_count = 2,
                                     .on_progress = show_progress,
                                     .context = stderr};
  spinney_model* model = NULL;
  const int failed =
      spinney_train(&training, &model, error) || spinney_model_save(model, path, error);
  spinney_model_free(model);
  return failed;
}

static int serve(const char* path, double* rent, spinney_error** error) {
  spinney_model* model = NULL;
  spinney_request* request = NULL;
  const int failed = spinney_model_load(path, &model, error) ||
                     spinney_request_create(model, 0, &request, error) ||
                     spinney_request_set_number(request, "area", 50, error) ||
                     spinney_request_set_text(request, "city", "Oslo", error) ||
                     spinney_request_predict(request, NULL, rent, 1, error);
  spinney_request_free(request);
  spinney_model_free(model);
  return failed;
}

int main(int argc, char** argv) {
  spinney_error* error = NULL;
  double rent = 0;
  if (argc != 2) return fputs("usage: from_c MODEL\n", stderr), 2;
  if (train_and_save(argv[1], &error) || serve(argv[1], &rent, &error)) {
    fprintf(stderr, "%s\n", spinney_error_message(error));
    spinney_error_free(error);
    return 1;
  }
  printf("50 square metres in Oslo: %.0f\n", rent);
  return 0;
}
